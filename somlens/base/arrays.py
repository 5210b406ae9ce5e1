"""Short names for array types, and small helpers."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

A = TypeVar("A", bound=NDArray[Any])

_RUN = 32


def norms(rows: Floats) -> Floats:
    """The length of each row, without the array of squares that `np.linalg.norm` makes."""
    return np.asarray(np.sqrt(np.vecdot(rows, rows)))


def column_sums(values: Floats) -> Floats:
    """In double precision, from short runs of rows. One long sum would lose digits, and `sum` is slow."""
    whole = len(values) - len(values) % _RUN
    runs = np.ones(_RUN, values.dtype) @ values[:whole].reshape(-1, _RUN, values.shape[1])
    return np.asarray(np.concatenate([runs, values[whole:]], dtype=float).sum(axis=0))


def log1p(values: Floats, out: Floats | None = None) -> Floats:
    """`np.log1p` is six times as slow as `np.log` without AVX-512, so undo the rounding of 1 + x here."""
    sums = np.add(values, 1, out=out)
    excess = sums - 1
    excess -= values
    excess /= sums
    np.log(sums, out=sums)
    sums -= excess
    return np.asarray(sums)


def read_only(array: A) -> A:
    """Lock an array that threads and cached results share."""
    array.flags.writeable = False
    return array
