"""CompareGem (Tkachenko and Lauw) on arrays: the model, its evidence and its engines."""
