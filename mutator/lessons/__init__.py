"""The lessons that `mutator demo` copies out. Packaging fills this folder."""
