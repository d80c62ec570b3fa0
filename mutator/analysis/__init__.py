"""Pure functions of a Matrix: statuses, verdicts, scores, redundancy and gates."""
