"""`--since`: which mutants a change could affect."""
