"""What the user can choose about enhancement."""

from dataclasses import dataclass

from somlens.base.options import Settings, option


@dataclass(frozen=True)
class EnhanceSettings(Settings):
    alpha: float = option(
        2.0,
        "α (alpha)",
        "Variables in focus get a response this many times narrower, and the others this many times wider.",
        low=1,
        high=10,
    )
    count: int | None = option(
        None,
        "Variables in focus",
        "How many of the best-ranked variables are in focus. Automatic: the most that give a crisp map.",
        kind=int,
        low=1,
    )
    focus: tuple[str, ...] = option(
        (), "Picked variables", "Names of the variables to focus on, in place of the best-ranked ones."
    )
    steps: int | None = option(
        None,
        "Steps",
        "Steps of retraining. Automatic: until the map is crisp. Too many draw boundaries through any data.",
        kind=int,
        low=1,
        high=1_000,
    )
