"""One module a format: a Matrix goes in, text comes out."""
