"""Problem files, their exact solutions, and the separate numeric check of every answer."""
