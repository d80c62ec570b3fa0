"""Runs a property's body once: what it may say about the run, and what counts as a failure."""
