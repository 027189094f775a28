"""Text to clean sentences, clauses, tokens and names."""
