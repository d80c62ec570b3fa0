"""Notes, runs and observes calls of the project's public names, for witnesses and tests."""
