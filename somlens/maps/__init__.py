"""The lattice, training, best units, the U-matrix and quality."""
