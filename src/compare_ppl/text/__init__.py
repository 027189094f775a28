"""Turning English text into tokens, features and evidence."""
