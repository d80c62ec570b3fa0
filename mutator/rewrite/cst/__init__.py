"""libcst's syntax tree, with positions."""
