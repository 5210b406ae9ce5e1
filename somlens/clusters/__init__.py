"""Grouping a map's units, and testing on the rows whether the groups are real."""
