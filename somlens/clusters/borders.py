"""Which borders between clusters run along a real gap in the rows."""

import numpy as np

from somlens.base.arrays import Ints
from somlens.maps.som import Som


def adjacent_clusters(som: Som, units: Ints) -> list[tuple[int, int]]:
    pairs = np.unique(np.sort(units[som.lattice.edges], axis=1), axis=0)
    return [(first, second) for first, second in pairs.tolist() if first != second]


def tested_borders(som: Som, units: Ints) -> dict[tuple[int, int], bool]:
    from somlens.clusters.gaps import tested_rows
    from somlens.clusters.search import centres_and_scatter
    from somlens.clusters.smoothing import smoothed
    from somlens.clusters.valleys import LEVEL, held_out_score, lines_between, p_values

    pairs = adjacent_clusters(som, units)
    chosen = tested_rows(som.data)
    rows, labels = smoothed(som.data[chosen], np.random.default_rng(0)), units[som.best_units[chosen]]

    def score(seen: Ints, unseen: Ints) -> np.ndarray:
        present, codes = np.unique(labels[seen], return_inverse=True)
        centres, scatter = centres_and_scatter(rows[seen], codes)
        place = {label: index for index, label in enumerate(present.tolist())}
        return np.array(
            [
                held_out_score(lines_between(centres, place[a], place[b], scatter), rows[seen], rows[unseen])
                if a in place and b in place
                else 0.0
                for a, b in pairs
            ]
        )

    return dict(zip(pairs, (p_values(score, len(rows), 5) < LEVEL).tolist(), strict=True))
