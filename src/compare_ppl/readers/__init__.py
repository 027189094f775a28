"""Text to observations."""
