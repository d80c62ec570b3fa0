"""Starts, watches and ends the processes that run tests."""
