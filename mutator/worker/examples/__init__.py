"""Records each property's examples once, and replays them on each mutant."""
