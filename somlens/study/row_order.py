"""Sorting and searching up to millions of rows, in steps that let other threads run."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from somlens.base.arrays import Ints
from somlens.base.progress import each
from somlens.tables.table import Table, cell_text

_CHUNK = 10_000
_COMPARED_LETTERS = 32


def _over_texts(work: Callable[[list[str]], np.ndarray], cells: np.ndarray, label: str) -> np.ndarray:
    def chunk(start: int) -> np.ndarray:
        texts = cells[start : start + _CHUNK].tolist()
        return work([(cell if isinstance(cell, str) else cell_text(cell)).casefold() for cell in texts])

    return np.concatenate(each(chunk, range(0, max(len(cells), 1), _CHUNK), label))


def sorted_rows(rows: Ints, cells: np.ndarray, *, descending: bool) -> Ints:
    """`rows` by their `cells`, one for each row of the table. Empty cells come last either way."""
    keys = cells[rows]
    if keys.dtype.kind == "O":
        keys = _over_texts(lambda texts: np.array(texts, dtype=f"U{_COMPARED_LETTERS}"), keys, "Sorting")
    empty = keys == "" if keys.dtype.kind == "U" else pd.isna(keys)
    order = np.argsort(keys, kind="stable")[:: -1 if descending else 1]
    return rows.take(np.concatenate([order[~empty[order]], np.flatnonzero(empty)]))


def find_rows(table: Table, text: str) -> Ints:
    """The rows whose name, or else class, holds the text in any case. A row's number finds it too."""
    wanted = text.strip().casefold()
    found = np.zeros(len(table.frame), dtype=bool)
    for name in table.named("name") or table.named("class"):
        cells = np.asarray(table.frame[name])
        found |= _over_texts(
            lambda texts: np.array([wanted in each for each in texts], dtype=bool), cells, "Searching"
        )
    number = wanted.removeprefix("row ")
    if not found.any() and number.isdecimal() and 1 <= int(number[:20]) <= len(found):
        found[int(number) - 1] = True
    return np.flatnonzero(found)
