"""Where to look for a valley: lines between neighbouring groups of rows."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import linkage

from somlens.base.arrays import Floats, Ints
from somlens.clusters.valleys import Line, lines_between
from somlens.clusters.ward import cut

_GROUP_COUNTS = (2, 3, 4, 6, 9)
_TREE_ROWS = 300
_COLUMNS_TRIED = 3
_REFINEMENTS = 3


def promising_lines(rows: Floats) -> Iterator[Line]:
    """`rows` must be in random order."""
    for labels in _groupings(rows):
        centres, scatter = centres_and_scatter(rows, labels)
        for first, second in _spanning_tree(centres):
            yield from lines_between(centres, first, second, scatter)
    yield from _column_lines(rows)


def centres_and_scatter(rows: Floats, labels: Ints) -> tuple[Floats, Floats]:
    centres = _centres(rows, labels)
    rest = rows - centres[labels]
    scatter = rest.T @ rest
    width = rows.shape[1]
    return centres, scatter + np.eye(width) * (np.trace(scatter) / len(rows) + 1e-9)


def _centres(rows: Floats, labels: Ints) -> Floats:
    members = (labels == np.arange(labels.max() + 1)[:, None]).astype(float)
    return np.asarray(members @ rows / members.sum(axis=1, keepdims=True))


def _groupings(rows: Floats) -> Iterator[Ints]:
    some = rows[:_TREE_ROWS]
    tree = linkage(some, "ward")
    for count in _GROUP_COUNTS:
        if count == 2 or 4 * count <= len(rows):
            labels = np.unique(cut(tree, count), return_inverse=True)[1]
            centres = _centres(some, labels)
            for _ in range(_REFINEMENTS):
                nearest = (rows @ centres.T - np.vecdot(centres, centres) / 2).argmax(axis=1)
                labels = np.unique(nearest, return_inverse=True)[1]
                centres = _centres(rows, labels)
            yield labels


def _spanning_tree(centres: Floats) -> Iterator[tuple[int, int]]:
    """Other pairs are joined through a third group, as the arms of a skewed cloud are through its core."""
    distances = np.square(centres[:, None] - centres).sum(axis=2)
    joined = np.arange(len(centres)) == 0
    for _ in range(len(centres) - 1):
        first, second = divmod(
            int(np.where(joined[:, None] & ~joined, distances, np.inf).argmin()), len(centres)
        )
        joined[second] = True
        yield first, second


def _column_lines(rows: Floats) -> Iterator[Line]:
    """The columns that split best in two. Among many noise columns, distances hide such a split."""
    count, width = rows.shape
    mean = rows.mean(axis=0)
    sums = np.cumsum(np.sort(rows - mean, axis=0), axis=0)[:-1]
    sizes = np.arange(1, count)[:, None]
    explained = np.square(sums) / (sizes * (count - sizes)) / (rows.var(axis=0) + 1e-18)
    for column in np.argsort(-explained.max(axis=0), kind="stable")[:_COLUMNS_TRIED]:
        split = int(explained[:, column].argmax())
        low, high = mean[column] + sums[split, column] / np.array([split + 1, split + 1 - count])
        if high - low > 1e-9:
            direction = (np.arange(width) == column) / (high - low)
            yield Line(direction, low / (high - low), np.empty((width, 0)), np.empty(0))
