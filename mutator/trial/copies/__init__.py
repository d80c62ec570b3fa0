"""Gives each worker a private copy of the project, in which a mutant is a real edit."""
