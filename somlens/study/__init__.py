"""A table with its settings, maps and results: what depends on what, result tables, and the saved file."""
