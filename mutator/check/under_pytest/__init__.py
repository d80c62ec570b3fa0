"""Runs `for_all` properties in a plain pytest run."""
