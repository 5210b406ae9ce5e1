"""Cells as they come out of a file, before they have a type."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from somlens.base.arrays import Floats
from somlens.tables.table import cell_text

Cell = str | float  # only a workbook or a DataFrame knows that a cell is a number
_BLOCK_CELLS = 100_000
_LEAST_BLOCK_ROWS = 200


class Row(NamedTuple):
    line: int  # counted from 1
    cells: Sequence[Cell]

    @property
    def texts(self) -> list[str]:
        return [cell.strip() if isinstance(cell, str) else cell_text(cell) for cell in self.cells]

    @property
    def is_blank(self) -> bool:
        return all(isinstance(cell, str) and not cell.strip() for cell in self.cells)

    def __str__(self) -> str:
        return " ".join(" ".join(self.texts).split())


class Piece(NamedTuple):
    """A stretch of one column: cells known to be numbers, and the others as the lines of one string.

    One string takes a fraction of the memory of many, and is searched and converted in one call.
    """

    numbers: Floats | None = None
    text: str | None = None

    @classmethod
    def of(cls, cells: Sequence[Cell]) -> "Piece":
        kinds = set(map(type, cells))
        if kinds == {float}:
            return cls(np.array(cells))
        if float not in kinds:
            return cls(None, _one_a_line(cells))  # type: ignore[arg-type]
        numbers = np.array([np.nan if isinstance(cell, str) else cell for cell in cells])
        return cls(numbers, _one_a_line([cell if isinstance(cell, str) else "" for cell in cells]))

    def texts(self) -> list[str]:
        if self.numbers is None:
            return (self.text or "").split("\n")
        written = [cell_text(number) for number in self.numbers.tolist()]
        if self.text is None:
            return written
        return [number or text for number, text in zip(written, self.text.split("\n"), strict=True)]


def _one_a_line(cells: Sequence[str]) -> str:
    text = "\n".join(cells)
    return text if text.count("\n") < len(cells) else "\n".join(cell.replace("\n", " ") for cell in cells)


@dataclass(frozen=True)
class Expected:
    """What the first rows lead us to expect of the rest."""

    width: int
    numeric: frozenset[int]  # columns whose numbers a library may convert
    decimal: str | None
    heading: str  # a cell of the header, which would show that it is repeated


class Block(Protocol):
    """Many rows from the middle of a table."""

    @property
    def first_line(self) -> int: ...

    def rows(self) -> list[Row]: ...

    def columns(self, expected: Expected) -> tuple[int, list[Piece]] | None:
        """The number of rows and their columns, quickly; or None if some row needs a closer look."""


@dataclass(frozen=True)
class Grid:
    """A table in any format. Headers are in `head` and footnotes in `tail`, which is all of a short one."""

    head: list[Row]
    middle: Sequence[Block] = ()
    tail: list[Row] = field(default_factory=list)
    separator: str | None = None
    names: list[str] | None = None  # where the format itself says what the columns are


@dataclass(frozen=True)
class _SplitBlock:
    split: list[Row]

    @property
    def first_line(self) -> int:
        return self.split[0].line

    def rows(self) -> list[Row]:
        return self.split

    def columns(self, expected: Expected) -> None:
        return None


def row_grid(rows: list[Row]) -> Grid:
    """The grid of rows that are already split."""
    size = max(_LEAST_BLOCK_ROWS, _BLOCK_CELLS // max(1, len(rows[0].cells))) if rows else 1
    if len(rows) <= 3 * size:
        return Grid(rows)
    inner = rows[size:-size]
    middle = [_SplitBlock(inner[start : start + size]) for start in range(0, len(inner), size)]
    return Grid(rows[:size], middle, rows[-size:])
