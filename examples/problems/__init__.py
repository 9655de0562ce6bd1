"""A commented problem file of each kind, which `symbolic-pr new` prints."""
