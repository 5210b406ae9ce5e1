"""Mutual information between rows and units, its losses, and enhancement."""
