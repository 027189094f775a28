"""The ``rank`` job: from a table of reviews, comparisons or votes to a labelled result."""
