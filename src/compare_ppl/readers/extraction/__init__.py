"""Finding the comparisons in raw reviews."""
