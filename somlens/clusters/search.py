"""Where to look for a valley: lines between neighbouring groups of rows."""

from collections.abc import Iterator

import numpy as np
import scipy  # its subpackages load on first use

from somlens.base.arrays import Floats, Ints, norms
from somlens.clusters.valleys import Line, line_between
from somlens.clusters.ward import cut

_GROUP_COUNTS = (2, 3, 4, 6, 9)
_TREE_ROWS = 300
_MOST_AXES = 20
_ROWS_AN_AXIS = 6
_COLUMNS_TRIED = 4
_ROUND_STEPS, _SHAPED_STEPS = 2, 3


def promising_lines(rows: Floats) -> Iterator[Line]:
    """`rows` must be in random order."""
    for axes in subspaces(rows):
        reduced = rows @ axes
        yield from _axis_lines(rows, axes @ _split_columns(reduced))
        yield from _group_lines(reduced, axes)


def subspaces(rows: Floats) -> list[Floats]:
    """Two sets of (L, n) axes that leave most of the noise out: principal ones, and a few columns."""
    return [main_axes(rows), _split_columns(rows)]


def main_axes(rows: Floats) -> Floats:
    """(L, n): as many principal axes as the rows can support, the longest first."""
    centred = rows - rows.mean(axis=0)
    count = min(_MOST_AXES, max(2, len(rows) // _ROWS_AN_AXIS))
    if rows.shape[1] <= len(rows):
        return np.asarray(np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count])
    axes = centred.T @ np.linalg.eigh(centred @ centred.T)[1][:, ::-1][:, :count]
    return np.asarray(axes / np.maximum(norms(axes.T), 1e-12))


def _group_lines(reduced: Floats, axes: Floats) -> Iterator[Line]:
    for labels in _groupings(reduced):
        centres, scatter = centres_and_scatter(reduced, labels)
        for first, second in _spanning_tree(centres):
            yield line_between(centres, first, second, scatter, axes)


def centres_and_scatter(rows: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """The groups' means, and the scatter about them, made a little rounder so that few rows can fix it."""
    centres = _centres(rows, labels)
    rest = rows - centres[labels]
    scatter = rest.T @ rest
    width = rows.shape[1]
    return centres, scatter + np.eye(width) * (np.trace(scatter) / len(rows) + 1e-9)


def _centres(rows: Floats, labels: Ints) -> Floats:
    members = (labels == np.arange(labels.max() + 1)[:, None]).astype(float)
    return np.asarray(members @ rows / members.sum(axis=1, keepdims=True))


def _groupings(rows: Floats) -> Iterator[Ints]:
    """Ward's groups, refined as by k-means, then with allowance for their sizes and their common shape."""
    tree = scipy.cluster.hierarchy.linkage(rows[:_TREE_ROWS], "ward")
    for count in _GROUP_COUNTS:
        if count == 2 or 4 * count <= len(rows):
            labels = _renumbered(cut(tree, count))
            for _ in range(_ROUND_STEPS):
                centres = _centres(rows[: len(labels)], labels)
                labels = _renumbered((rows @ centres.T - np.vecdot(centres, centres) / 2).argmax(axis=1))
            for _ in range(_SHAPED_STEPS):
                centres, scatter = centres_and_scatter(rows, labels)
                slopes = np.linalg.solve(scatter / len(rows), centres.T)
                levels = np.log(np.bincount(labels)) - np.vecdot(centres, slopes.T) / 2
                labels = _renumbered((rows @ slopes + levels).argmax(axis=1))
            yield labels


def _renumbered(labels: Ints) -> Ints:
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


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


def _splits(values: Floats) -> tuple[Floats, Floats, Floats]:
    """For each column's best split in two: the share of variance that it explains, and the two means."""
    count, mean = len(values), values.mean(axis=0)
    sums = np.cumsum(np.sort(values - mean, axis=0), axis=0)[:-1]
    sizes = np.arange(1, count)[:, None]
    explained = np.square(sums) / (sizes * (count - sizes)) / (values.var(axis=0) + 1e-18)
    best = explained.argmax(axis=0)
    total = sums[best, np.arange(len(best))]
    return explained.max(axis=0), mean + total / (best + 1), mean - total / (count - best - 1)


def _split_columns(rows: Floats) -> Floats:
    """(L, n): picks the columns that split best. Among many noise columns, distances hide such a split."""
    best = np.argsort(-_splits(rows)[0], kind="stable")[:_COLUMNS_TRIED]
    return np.asarray(np.arange(rows.shape[1])[:, None] == best, dtype=float)


def _axis_lines(rows: Floats, axes: Floats) -> Iterator[Line]:
    _, lows, highs = _splits(rows @ axes)
    for axis, low, high in zip(axes.T, lows, highs, strict=True):
        yield line_between(np.array([[low], [high]]), 0, 1, np.eye(1), axis[:, None])
