"""Reading a table from a file."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from somlens.tables.frames import as_table
from somlens.tables.read_settings import ReadSettings
from somlens.tables.table import Table

SUFFIXES = (".csv",)


def read_table(path: str | Path, **overrides: Any) -> Table:
    return read_bytes(Path(path).read_bytes(), Path(path).name, ReadSettings(**overrides))


def read_bytes(raw: bytes, source: str, settings: ReadSettings) -> Table:
    return replace(as_table(pd.read_csv(io.BytesIO(raw))), source=source, reading=settings)
