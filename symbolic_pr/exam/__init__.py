"""Setting an exam with its variants, and marking answers."""
