"""Works out which cells an edit can change."""
