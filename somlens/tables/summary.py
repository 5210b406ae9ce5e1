"""What each column holds, at a glance."""

from dataclasses import dataclass

import numpy as np

from somlens.base.progress import each
from somlens.tables.scaling import Variable
from somlens.tables.table import Table

_BINS = 16
_COUNTED_TEXTS = 20_000  # more would hold the interpreter for too long


@dataclass(frozen=True)
class ColumnSummary:
    missing: int
    counts: list[int]  # a histogram of the transformed numbers, or of the commonest texts
    values: str


def summarise(table: Table) -> list[ColumnSummary]:
    return each(lambda name: _summary(table, name), table.columns, "Summarising columns")


def _summary(table: Table, name: str) -> ColumnSummary:
    cells = table.frame[name]
    missing = int(cells.isna().sum())
    if missing == len(cells):
        return ColumnSummary(missing, [], "empty")
    if not table.is_numeric(name):
        counts = cells.iloc[:: 1 + len(cells) // _COUNTED_TEXTS].value_counts()
        some = ", ".join(str(text)[:30] for text in counts.index[:4]) + ", …" * (len(counts) > 4)
        return ColumnSummary(missing, counts.head(_BINS).tolist(), some)
    values = cells.to_numpy()
    values = values[~np.isnan(values)]
    if table.columns[name].yes_no:
        return ColumnSummary(missing, np.bincount(values.astype(int), minlength=2).tolist(), "no, yes")
    column = table.columns[name]
    extent = f"{values.min():.5g} to {values.max():.5g} {column.unit}".strip()
    values = Variable(name, transform=column.transform).transformed(values)
    if not len(values := values[~np.isnan(values)]):
        return ColumnSummary(missing, [], extent)
    low, high = float(values.min()), float(values.max())
    places = (values / 2 - low / 2) / (high / 2 - low / 2 or 1) * _BINS  # halved, so that no range overflows
    histogram = np.bincount(np.minimum(places.astype(int), _BINS - 1), minlength=_BINS)
    return ColumnSummary(missing, histogram.tolist(), extent)
