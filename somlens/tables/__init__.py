"""From a file to a typed table, and from a table to the numbers that a map is trained on."""
