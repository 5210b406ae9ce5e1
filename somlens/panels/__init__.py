"""What to draw, as plain data. The window and the figures both draw these, and nothing else."""
