"""The reversible way from a table's column to the numbers that a map sees."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from somlens.base.arrays import Bools, Floats
from somlens.base.errors import SomlensError
from somlens.tables.limits import MAX_CATEGORIES
from somlens.tables.table import Column, cell_text


class _Transform(NamedTuple):
    forward: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]
    refuses: Callable[[Floats], Bools]
    needs: str


_TRANSFORMS = {
    "none": _Transform(np.asarray, np.asarray, np.isinf, "finite values"),
    "log10": _Transform(np.log10, lambda y: 10.0**y, lambda x: x <= 0, "values above 0"),
    "log1p": _Transform(np.log1p, np.expm1, lambda x: x <= -1, "values above −1"),
    "sqrt": _Transform(np.sqrt, lambda y: np.square(np.maximum(y, 0)), lambda x: x < 0, "values from 0 up"),
}


@dataclass(frozen=True)
class Variable:
    """One column as the map sees it: scaled = (transform(value) − centre) / spread.

    A column of categories becomes one 0/1 component for each, and they share the spread.
    """

    name: str
    centre: tuple[float, ...] = (0.0,)
    spread: float = 1.0
    transform: str = "none"
    categories: tuple[str, ...] = ()

    @property
    def component_names(self) -> list[str]:
        return [f"{self.name} = {category}" for category in self.categories] or [self.name]

    def scaled(self, cells: pd.Series) -> Floats:
        """(rows, components), NaN where a cell is missing or its category unknown."""
        return np.asarray((self.unscaled(cells) - np.array(self.centre)) / self.spread)

    def original(self, scaled: Floats) -> Floats:
        """Back in the column's own units; for categories, the share of each."""
        return _TRANSFORMS[self.transform].inverse(scaled * self.spread + np.array(self.centre))

    def transformed(self, values: Floats) -> Floats:
        """NaN where the transform cannot take a value."""
        transform = _TRANSFORMS[self.transform]
        return transform.forward(np.where(transform.refuses(values), np.nan, values))

    def unscaled(self, cells: pd.Series) -> Floats:
        if self.categories:
            codes = pd.Index(self.categories).get_indexer(pd.Index(cells))[:, None]
            return np.asarray(np.where(codes < 0, np.nan, codes == np.arange(len(self.categories))))
        values = cells.to_numpy(dtype=float)
        transform = _TRANSFORMS[self.transform]
        refused = np.flatnonzero(transform.refuses(values))
        if len(refused):
            others = f" and {len(refused) - 1:,} more" if len(refused) > 1 else ""
            raise SomlensError(
                f"The {self.transform} transform needs {transform.needs}, but “{self.name}” has "
                f"{cell_text(values[refused[0]])} in row {cells.index[refused[0]] + 1}{others}. "
                "Choose another transform, or exclude those rows."
            )
        return transform.forward(values)[:, None]


def fit_variable(column: Column, cells: pd.Series, default_scaling: str) -> Variable:
    """Learn the scaling of a column from `cells`, which hold at least two different values."""
    name = str(cells.name)
    scaling = column.scaling or default_scaling
    if cells.dtype.kind != "f":
        return _fit_categories(name, cells, scaling, column.weight)
    values = Variable(name, transform=column.transform).unscaled(cells)
    values = values.ravel()
    if (missing := np.isnan(values)).any():
        values = values[~missing]
    centre, spread = 0.0, 1.0
    if scaling == "zscore":
        size = np.abs(values).max()  # squares of very large or small values would overflow or vanish
        values = values / size
        mean = values.mean()
        values -= mean
        centre, spread = mean * size, np.sqrt(np.square(values, out=values).sum() / (len(values) - 1)) * size
    elif scaling == "range":
        centre, spread = float(values.min()), float(np.ptp(values))
    return Variable(name, (float(centre),), float(spread or 1.0) / column.weight, column.transform)


def _fit_categories(name: str, cells: pd.Series, scaling: str, weight: float) -> Variable:
    """The components together weigh as one variable: a variance of 1, or else categories 1 apart."""
    counts = cells.value_counts().sort_index()
    if len(counts) > MAX_CATEGORIES:
        raise SomlensError(
            f"“{name}” has {len(counts):,} categories, and at most {MAX_CATEGORIES:,} can be trained on. "
            "Give it the role name, class or ignored."
        )
    total = counts.sum()
    shares = counts.to_numpy() / total
    centre, spread = np.zeros(len(counts)), np.sqrt(2)
    if scaling == "zscore":
        centre, spread = shares, np.sqrt((shares * (1 - shares)).sum() * total / (total - 1))
    return Variable(name, tuple(centre.tolist()), float(spread) / weight, categories=tuple(counts.index))
