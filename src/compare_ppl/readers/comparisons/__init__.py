"""Reading a comparison: who wins it, and at what."""
