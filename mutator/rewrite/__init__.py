"""Source text in, `Mutation` records out. None of the user's code is run.

`source` and `diff` are free of libcst, so that processes which run tests may import them.
"""
