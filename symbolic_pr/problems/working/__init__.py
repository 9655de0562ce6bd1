"""Working that several kinds of problem share."""
