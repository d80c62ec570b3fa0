"""The report formats. Each is a module whose `render` turns a Matrix into text."""
