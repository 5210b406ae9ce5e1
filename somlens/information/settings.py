"""What the user can choose about information loss."""

from dataclasses import dataclass

from somlens.base.options import Settings, option

READINGS = ("net", "share", "raw")


@dataclass(frozen=True)
class LossSettings(Settings):
    sigma: float | None = option(
        None,
        "σ (sigma)",
        "The width of the units' response. Automatic: where the information is a tenth of its limit.",
        kind=float,
        low=0,
        exclusive=True,
    )
    epsilon: float = option(
        0.99, "ε (epsilon)", "How completely an element is deleted.", low=0.5, high=1, exclusive=True
    )
    reading: str = option(
        "net",
        "Reading",
        "How losses are drawn: net of the part that all elements share, as shares of their sum, or raw.",
        choices=READINGS,
    )
