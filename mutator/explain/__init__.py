"""Says why each survivor lived, and how sure each kill is."""
