"""A choice of rows, made by pointing at units, bars or clusters."""

from dataclasses import dataclass, field

import numpy as np

from somlens.base.arrays import Ints
from somlens.maps.som import Som


def _nothing() -> Ints:
    return np.zeros(0, dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Selection:
    rows: Ints = field(default_factory=_nothing)  # of the table, in order
    units: Ints = field(default_factory=_nothing)  # if units were chosen, empty ones included
    som: Som | None = None  # the map that those units are on
    name: str = ""

    @classmethod
    def of_units(cls, som: Som, units: Ints) -> "Selection":
        chosen = np.zeros(som.lattice.size, dtype=bool)
        chosen[units] = True
        return cls(som.rows[chosen[som.best_units]], np.flatnonzero(chosen), som)

    def __bool__(self) -> bool:
        return bool(len(self.rows) or len(self.units))

    def joined(self, other: "Selection", *, toggle: bool) -> "Selection":
        """Both together or, to `toggle`, what is in just one of them."""
        if not self:
            return other

        def join(first: Ints, second: Ints) -> Ints:
            counts = np.bincount(np.concatenate([first, second]))
            return np.flatnonzero(counts == 1 if toggle else counts)

        if self.som is other.som:
            return Selection(join(self.rows, other.rows), join(self.units, other.units), self.som)
        return Selection(join(self.rows, other.rows))

    def on(self, som: Som) -> Ints:
        """The units that show this selection on a map."""
        if self.som and self.som.weights is som.weights:
            return self.units
        units = som.row_units[self.rows]
        return np.flatnonzero(np.bincount(units + 1)[1:])
