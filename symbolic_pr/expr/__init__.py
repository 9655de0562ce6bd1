"""The typed tree that every other part of the package works on."""
