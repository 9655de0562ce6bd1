"""From a parsed tree to the typed trees that it may mean, the likeliest first."""
