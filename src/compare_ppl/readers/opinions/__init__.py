"""Reading praise and complaint in each clause of a review, with no labels and no download."""
