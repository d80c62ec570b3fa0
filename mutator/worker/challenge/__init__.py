"""The worker's half of `challenge`."""
