"""Keeps tests and mutants from changing anything outside their private copy."""
