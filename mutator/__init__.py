"""Mutation testing that scores properties by the mutants they kill."""
