"""What each clause is about: aspects found from their names, or discovered."""
