"""On the path of the subprocesses that tests start."""
