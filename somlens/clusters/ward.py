"""Ward's method for points that carry weights, which SciPy's `linkage` does not take."""

import numpy as np

from somlens.base.arrays import Floats, Ints
from somlens.base.progress import report


def weighted_ward(points: Floats, weights: Ints) -> Floats:
    """(n − 1, 4), in SciPy's format: the heights are those for each point repeated `weights` times.

    It follows chains of nearest neighbours, so no n × n matrix is needed.
    """
    count = len(points)
    centres, masses = np.array(points, dtype=float, order="C"), weights.astype(float)
    nodes, leaves, heights = np.arange(count), np.ones(2 * count - 1), np.zeros(2 * count - 1)
    children = np.empty((count - 1, 2), dtype=np.intp)
    chain: list[int] = []
    for merge in range(count - 1):
        live = count - merge
        chain = chain or [0]
        while True:
            report(merge / count)
            tip = chain[-1]
            gaps = centres[:live] - centres[tip]
            costs = np.vecdot(gaps, gaps) * (masses[:live] * masses[tip] / (masses[:live] + masses[tip]))
            costs[tip] = np.inf
            # Only rounding can make an earlier link the nearest, and going back to it would never end.
            costs[chain[:-2]] = np.inf
            nearest = int(costs.argmin())
            if len(chain) > 1 and costs[chain[-2]] <= costs[nearest]:
                break
            chain.append(nearest)
        height = np.sqrt(2 * costs[chain[-2]])
        kept, freed = sorted((chain.pop(), chain.pop()))
        pair = children[merge] = nodes[[kept, freed]]
        heights[count + merge] = max(height, heights[pair].max())
        leaves[count + merge] = leaves[pair].sum()
        masses[kept] += masses[freed]
        centres[kept] += (centres[freed] - centres[kept]) * masses[freed] / masses[kept]
        nodes[kept] = count + merge
        last = live - 1
        centres[freed], masses[freed], nodes[freed] = centres[last], masses[last], nodes[last]
        chain = [freed if link == last else link for link in chain]

    order = np.argsort(heights, kind="stable")
    merges = order[count:]
    renamed = np.argsort(order)[children[merges - count]]
    return np.column_stack([np.sort(renamed, axis=1), heights[merges], leaves[merges]])


def cut(linkage: Floats, count: int) -> Ints:
    """(n,): for each leaf, the node above it when the last `count` − 1 merges are undone."""
    leaves = len(linkage) + 1
    made = max(0, leaves - count)
    above = np.arange(leaves + made)
    above[linkage[:made, :2].astype(np.intp)] = leaves + np.arange(made)[:, None]
    for _ in range(leaves.bit_length()):
        above = above[above]
    return above[:leaves]
