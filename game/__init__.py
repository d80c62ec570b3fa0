"""Snake, as pure functions over frozen data: `state` has the nouns, `rules` the verbs."""
