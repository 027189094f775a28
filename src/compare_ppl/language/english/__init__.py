"""What holds for English only."""
