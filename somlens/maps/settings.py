"""What the user can choose about a map."""

from dataclasses import dataclass

from somlens.base.errors import SomlensError
from somlens.base.options import Settings, option
from somlens.maps.lattice import LATTICES, MAX_UNITS
from somlens.tables.table import SCALINGS

MAX_SIDE = 1_000


@dataclass(frozen=True)
class MapSettings(Settings):
    """None leaves the choice to the recipe. A trained map's settings have every choice filled in."""

    shape: tuple[int, int] | None = option(
        None,
        "Map size",
        "Rows and columns of units. Automatic: about 5√rows units, shaped like the data.",
        kind=tuple,
        item=int,
        length=2,
        low=1,
        high=MAX_SIDE,
    )
    lattice: str = option("hexagonal", "Lattice", "Six neighbours a unit, or four.", choices=LATTICES)
    scaling: str = option(
        "zscore",
        "Scaling",
        "Gives every variable a standard deviation of 1, or a range from 0 to 1, or leaves it as it is.",
        choices=SCALINGS,
    )
    method: str = option(
        "batch",
        "Method",
        "Batch training moves the units once an epoch; online training, once a row, and is far slower.",
        choices=("batch", "online"),
    )
    start: str = option(
        "pca",
        "Start",
        "The units start on the first two principal components, or on random rows.",
        choices=("pca", "random"),
    )
    epochs: int | None = option(None, "Epochs", "Passes over all rows.", kind=int, low=1, high=100_000)
    radius: float | None = option(
        None, "First radius", "The neighbourhood at the start, in units.", kind=float, low=0.1, high=MAX_SIDE
    )
    final_radius: float = option(
        1.0, "Last radius", "Smaller fits the rows closer; larger is smoother.", low=0.1, high=MAX_SIDE
    )
    learning_rate: float = option(
        0.5, "Learning rate", "The first step of online training. It falls to nearly 0.", low=0.001, high=1
    )
    seed: int = option(
        0, "Seed", "Fixes the random start and the order of online training.", low=0, high=2**31 - 1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.shape and not 2 <= self.shape[0] * self.shape[1] <= MAX_UNITS:
            rows, columns = self.shape
            raise SomlensError(f"A map must have from 2 to {MAX_UNITS:,} units, not {rows} × {columns}.")
        if self.radius is not None and self.radius < self.final_radius:
            raise SomlensError("The first radius must be at least as large as the last.")
