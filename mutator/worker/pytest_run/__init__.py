"""Every use of pytest's internals."""
