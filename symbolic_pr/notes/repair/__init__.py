"""The smallest edit of the author's own text that makes a link hold."""
