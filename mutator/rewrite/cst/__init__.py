"""libcst's syntax tree with the position of each node, and helpers that inspect it."""
