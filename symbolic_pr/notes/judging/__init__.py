"""The search for a way in which a link holds. Nothing here accuses."""
