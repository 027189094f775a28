"""Checking and teaching the opinion reader with labels, on whole reviews or on clauses."""
