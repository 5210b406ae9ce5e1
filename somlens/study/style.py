"""What the user can choose about the look of panels."""

from dataclasses import dataclass

from somlens.base.options import Settings, option


@dataclass(frozen=True)
class Style(Settings):
    palette: str = option(
        "default",
        "Colours",
        "The default is viridis for weights, magma for losses and cividis for distances.",
        choices=("default", "viridis", "magma", "cividis", "blue-red", "grey"),
    )
    labels: str | None = option(None, "Labels", "The column that labels and colours the rows.", kind=str)
    order: str = option(
        "importance",
        "Order",
        "Planes by variable loss at the default σ and ε, beside those that look alike, or by name.",
        choices=("importance", "similarity", "name"),
    )
    hits: bool = option(False, "Hit counts", "Show on every map how many rows each unit has.")
    borders: bool = option(False, "Cluster borders", "Draw the clusters' borders on every map.")
    shared_joint_scale: bool = option(False, "One joint scale", "Give all joint loss maps one colour scale.")
    sweep: str = option("sigma", "Sweep over", "What the sweep varies.", choices=("sigma", "epsilon"))
    limits: tuple[tuple[str, float, float], ...] = ()  # a panel's key, and the ends of its colour scale
