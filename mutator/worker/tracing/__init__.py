"""The worker's half of `explain`."""
