"""One adapter for each property engine."""
