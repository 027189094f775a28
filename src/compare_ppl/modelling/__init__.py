"""The model: a prior on the scores, and one term for each kind of observation."""

# ArviZ leaves lazy stand-ins for these in sys.modules. Importing a submodule before its package
# would then run it twice and leave an empty copy.
import jax  # noqa: F401
import numpyro  # noqa: F401
