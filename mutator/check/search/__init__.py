"""Decides which examples to try: guided random ones, or all that there are."""
