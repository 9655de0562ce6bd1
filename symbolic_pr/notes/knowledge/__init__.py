"""What a page is held against beyond its own text: named formulas, laws, operators and worked examples."""
