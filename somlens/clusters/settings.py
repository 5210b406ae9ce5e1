"""What the user can choose about clusters."""

from dataclasses import dataclass

from somlens.base.options import Settings, option

ALGORITHMS = ("ward", "kmeans")
MAX_CLUSTERS = 20


@dataclass(frozen=True)
class ClusterSettings(Settings):
    algorithm: str = option(
        "ward",
        "Algorithm",
        "Ward's method merges units into a tree; k-means starts afresh for each number of clusters.",
        choices=ALGORITHMS,
    )
    clusters: int | None = option(
        None,
        "Clusters",
        "How many clusters to divide the map into. Automatic: the suggested number.",
        kind=int,
        low=2,
        high=MAX_CLUSTERS,
    )
    resamples: int = option(
        20, "Resamples", "How many maps to train on resampled rows, to measure stability.", low=2, high=1000
    )
