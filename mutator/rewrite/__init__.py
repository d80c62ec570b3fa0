"""Finds a project's source files and makes their mutants, without running any of its code.

`source` and `diff` do not import libcst, so the processes that run tests may import them.
"""
