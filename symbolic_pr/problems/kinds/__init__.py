"""A module or package for each kind of problem. Its `KIND` is all that the rest of the product knows of it."""
