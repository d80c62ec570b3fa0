"""Checks a finished matrix against plain pytest, against `--reference`, and with controls."""
