"""What is CompareGem's own (Tkachenko and Lauw): its word model, and its engines."""

import compare_ppl.modelling  # noqa: F401  (it imports JAX and NumPyro in a safe order)
