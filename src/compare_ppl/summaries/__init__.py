"""From a fit to what a person is told: verdicts, points and quotes."""
