"""Searches for an input that no test tries, on which a mutant differs from the original."""
