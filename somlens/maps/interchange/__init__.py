"""Maps to and from other tools. `Som.to_minisom` is the way back to MiniSom."""

from somlens.maps.interchange.cod import read_cod, write_cod
from somlens.maps.interchange.minisoms import from_minisom

__all__ = ["from_minisom", "read_cod", "write_cod"]
