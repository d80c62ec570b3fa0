"""The formats that machines read."""
