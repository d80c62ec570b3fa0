"""Gets a mutant into the process."""
