"""Keeps one cell from spoiling the next."""
