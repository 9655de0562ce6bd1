"""Results as terminal text, JSON, Markdown, LaTeX and PDF."""
