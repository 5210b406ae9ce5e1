"""What the user can override when a file is read."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from somlens.base.options import Settings, option


@dataclass(frozen=True)
class ReadSettings(Settings):
    """None leaves the choice to the reader."""

    encoding: str | None = option(None, "Encoding", "Such as utf-8 or cp1252.", kind=str)
    separator: str | None = option(
        None, "Separator", "The character between cells, or tab, space or aligned.", kind=str
    )
    decimal: str | None = option(None, "Decimal mark", "The mark in 1.5 or 1,5.", choices=(".", ","))
    header: int | None = option(
        None, "Header row", "The line with the column names, from 1; 0 if there is none.", kind=int, low=0
    )
    missing: tuple[str, ...] = option((), "Missing markers", "More cells that mean missing, such as -999.")
    sheet: str | None = option(None, "Sheet", "The sheet of a workbook.", kind=str)
    detection_limit: str = option(
        "half",
        "Detection limit",
        "What a cell such as <0.01 becomes.",
        choices=("half", "limit", "zero", "missing"),
    )

    def __post_init__(self) -> None:
        several = np.iterable(self.missing) and not isinstance(self.missing, str)
        object.__setattr__(self, "missing", tuple(map(_as_text, self.missing if several else [self.missing])))
        object.__setattr__(self, "sheet", _as_text(self.sheet))
        super().__post_init__()


def _as_text(value: object) -> object:
    """In Python it is natural to write sheet=2 and missing=[-999]."""
    return f"{float(value):.15g}" if isinstance(value, Real) and not isinstance(value, bool) else value
