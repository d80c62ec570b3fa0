"""Processes and pytest: records examples, tries each mutant, yields cells."""
