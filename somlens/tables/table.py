"""A table as it was read, with what the user has decided about its columns and rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from somlens.base.errors import SomlensError
from somlens.base.options import Settings, option
from somlens.base.words import listed
from somlens.tables.read_settings import ReadSettings

ROLES = ("variable", "passive", "name", "class", "ignored")
SCALINGS = ("zscore", "range", "none")
TRANSFORMS = ("none", "log10", "log1p", "sqrt")


@dataclass(frozen=True)
class Column(Settings):
    """How one column is used."""

    role: str = option(
        "variable", "Role", "Variables are trained on; passive columns are only drawn.", choices=ROLES
    )
    transform: str = option("none", "Transform", "Applied before scaling.", choices=TRANSFORMS)
    scaling: str | None = option(None, "Scaling", "Overrides the map's scaling.", choices=SCALINGS)
    weight: float = option(1.0, "Weight", "Multiplies the scaled values.", low=0.001, high=1000)
    unit: str = ""  # of measurement, for colour bars
    yes_no: bool = False  # the file had yes and no, held here as 1 and 0


class _Roles(dict[str, str]):
    def __setitem__(self, name: str, role: str) -> NoReturn:
        raise SomlensError(f"A table does not change. Use table.with_columns({name!r}, role={role!r}).")


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` has every column in file order, under unique text names: numbers as floats, the rest as text.

    Missing cells are NaN in both, and the index counts from 0.
    """

    frame: pd.DataFrame = field(repr=False)
    columns: Mapping[str, Column] = field(repr=False)
    source: str = "table"  # the file's name, without its folder
    notes: tuple[str, ...] = ()  # whatever was guessed, skipped or replaced
    doubts: tuple[str, ...] = ()  # the notes that the user should look at before trusting a map
    reading: ReadSettings = field(default_factory=ReadSettings, repr=False)  # as asked for
    detected: ReadSettings = field(default_factory=ReadSettings, repr=False)  # as found and used
    sheets: tuple[str, ...] = ()  # of the workbook that it came from
    excluded: frozenset[int] = field(default=frozenset(), repr=False)

    @property
    def roles(self) -> dict[str, str]:
        return _Roles({name: column.role for name, column in self.columns.items()})

    def named(self, *roles: str) -> list[str]:
        """The columns that have one of these roles, in file order."""
        return [name for name, column in self.columns.items() if column.role in roles]

    def is_numeric(self, name: str) -> bool:
        return self.frame[name].dtype.kind == "f"

    def with_columns(self, names: str | Iterable[str], **changes: Any) -> "Table":
        """A table in which these columns have another `role`, `transform`, `scaling` or `weight`."""
        if unknown := changes.keys() - {each.name for each in fields(Column)}:
            Column.of(**dict.fromkeys(unknown))  # refuses them, and lists the settings
        columns = dict(self.columns)
        for name in [names] if isinstance(names, str) else names:
            if name not in columns:
                raise SomlensError(
                    f"There is no column “{name}”. The columns are: {listed(list(columns), 30)}."
                )
            columns[name] = replace(columns[name], **changes)
            if columns[name].transform != "none" and not self.is_numeric(name):
                raise SomlensError(f"“{name}” holds text, so it cannot take a transform.")
        return replace(self, columns=columns)

    def excluding(self, rows: Iterable[int] | Iterable[bool]) -> "Table":
        """A table in which these rows too are left out of training.

        Give their numbers, counted from 0, or one True or False for each row of the table, in its order.
        """
        added = _row_numbers(rows, len(self.frame))
        if added and not 0 <= min(added) <= max(added) < len(self.frame):
            raise SomlensError(f"A row to exclude is not among the table's {len(self.frame):,} rows.")
        return replace(self, excluded=self.excluded | added)

    def row_names(self, rows: Iterable[int]) -> list[str]:
        """What to call these rows: their cell in the first name column, or else their number from 1."""
        chosen = np.fromiter(rows, dtype=np.intp)
        names = self.named("name")
        cells = self.frame[names[0]].iloc[chosen].tolist() if names else [None] * len(chosen)
        return [cell_text(cell) or f"Row {row + 1}" for row, cell in zip(chosen, cells, strict=True)]


def _row_numbers(rows: Iterable[int] | Iterable[bool], length: int) -> frozenset[int]:
    given = list(rows) if np.iterable(rows) and not isinstance(rows, pd.DataFrame) else None
    kind = None if given is None else pd.api.types.infer_dtype(given, skipna=False)
    if given is None or kind not in ("boolean", "integer", "empty"):
        raise SomlensError(
            "The rows to exclude must be a list of whole numbers, or one True or False for each row."
        )
    if kind != "boolean":
        return frozenset(map(int, given))
    if len(given) != length:
        raise SomlensError(f"The mask has {len(given):,} values, but the table has {length:,} rows.")
    return frozenset(np.flatnonzero(given).tolist())


def cell_text(cell: Any) -> str:
    """A cell as people write it: 3 rather than 3.0, and nothing for a missing one."""
    if pd.isna(cell):
        return ""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
