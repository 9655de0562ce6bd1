- id: symbolic-pr
  name: symbolic-pr
  description: Find wrong formulas in lecture notes
  entry: symbolic-pr check
  language: python
  files: (?i)\.(md|markdown|qmd|rmd|tex|ipynb)$
  # It starts workers of its own, and files that are named together share their macros.
  require_serial: true
