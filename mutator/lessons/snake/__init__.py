"""What makes `game` and `properties` a project of their own."""
