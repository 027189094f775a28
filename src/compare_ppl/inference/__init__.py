"""Engines that fit any NumPyro model. They name no site but `score`."""

import compare_ppl.modelling  # noqa: F401  (it imports JAX and NumPyro in a safe order)
