"""From a file of notes to judged links and findings."""
