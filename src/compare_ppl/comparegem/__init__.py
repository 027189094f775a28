"""CompareGem (Tkachenko and Lauw) on arrays: the model, its evidence and its engines."""

# ArviZ leaves lazy stand-ins for these in sys.modules. Importing a submodule before its package
# would then run it twice and leave an empty copy.
import jax  # noqa: F401
import numpyro  # noqa: F401
