"""What the coordinator and the worker both import. It imports neither."""
