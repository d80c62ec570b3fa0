"""The mutation operators, one file for each family."""
