"""Writes down the calls of a mutated function, for `explain` to compare."""
