"""The model of a page: its symbols, what is known of them where, and its formulas as the core's typed trees."""
