"""Saving tables as CSV or xlsx, so that a spreadsheet never takes a name for a formula."""

import codecs
import re
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson
import pandas as pd

from somlens.base.errors import SomlensError
from somlens.base.files import replacing
from somlens.base.progress import each, report, stage
from somlens.tables.table import cell_text

_CHUNK_CELLS = 200_000
_FORMULA = re.compile(r"\s*[=+\-@]\s*\S|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # some spreadsheets split on semicolons and tabs too
_NOT_IN_NAMES = re.compile(r"""[\x00-\x1f\[\]:*?/\\<>|"']""")
_LONGEST_NAME = 31  # of a sheet


def table_format(path: str | Path) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise SomlensError(f"A table's name must end in .csv or .xlsx, unlike {Path(path).name}.")
    return suffix[1:]


def save_table(frame: pd.DataFrame, path: str | Path) -> None:
    """As .csv or .xlsx, and with the index only if that has a name."""
    (frame,) = _flat({"table": frame}).values()
    if table_format(path) == "xlsx":
        save_tables({"table": frame}, path)
        return
    with stage("Saving"), replacing(path) as file:
        _write_csv(frame, file)


def save_tables(frames: Mapping[str, pd.DataFrame], path: str | Path) -> None:
    """An .xlsx file with a sheet for each table, or else a folder with a CSV file for each."""
    frames = _flat(frames)
    named, suffix = (
        dict(zip(_safe_names(list(frames)), frames.values(), strict=True)),
        Path(path).suffix.lower(),
    )
    if suffix == ".csv":
        raise SomlensError("A CSV file holds only one table. Choose an .xlsx file or a folder.")
    if suffix == ".xlsx":
        from somlens.study.workbook import save_workbook  # slow to import

        save_workbook(named, path)
    else:
        make_folder(path)
        each(lambda name: save_table(named[name], Path(path, f"{name}.csv")), named, "Saving")


def make_folder(path: str | Path) -> None:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise SomlensError(f"Cannot write into {path}: it is a file, not a folder.") from None
    except OSError as error:
        raise SomlensError(f"Cannot make the folder {path}: {error.strerror or error}.") from None


def _flat(frames: object) -> dict[str, pd.DataFrame]:
    """A named index, such as `groupby` leaves, becomes columns."""
    if not isinstance(frames, Mapping) or not all(isinstance(each, pd.DataFrame) for each in frames.values()):
        raise SomlensError("save_table takes one DataFrame, and save_tables a dict of them.")
    return {
        name: frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame
        for name, frame in frames.items()
    }


def _safe_names(names: list[str]) -> list[str]:
    """Names that both sheets and files can have, and that differ in more than case."""
    safe: dict[str, str] = {}
    for name in names:
        stem = _NOT_IN_NAMES.sub("_", str(name)).strip() or "table"
        free, copy = stem[:_LONGEST_NAME], 1
        while free.casefold() in safe:
            copy += 1
            free = f"{stem[: _LONGEST_NAME - 7]} ({copy})"
        safe[free.casefold()] = free
    return list(safe.values())


def _write_csv(frame: pd.DataFrame, file: BinaryIO) -> None:
    header = [_field(name) for name in frame.columns]
    parts: list[Any] = []  # a frame for each run of float columns, and finished fields for any other column
    plain = b"".join(header).isascii()
    kinds = [isinstance(dtype, np.dtype) and dtype.kind == "f" for dtype in frame.dtypes]
    for floats, run in groupby(range(frame.shape[1]), kinds.__getitem__):
        places = list(run)
        if floats:
            parts.append(frame.iloc[:, places[0] : places[-1] + 1])
            continue
        for place in places:
            report(0.0)
            codes, values = frame.iloc[:, place].factorize()
            write = b"%d".__mod__ if values.dtype.kind in "iu" else _field
            fields = [*map(write, values.tolist()), b""]  # a missing cell has the code −1
            plain = plain and b"".join(fields).isascii()
            parts.append(np.array(fields, dtype=object)[codes])
    # Excel needs the mark to read UTF-8, but it trips some scripts, so plain files go without.
    file.write(codecs.BOM_UTF8 * (not plain) + b",".join(header) + b"\n")
    step = max(1, _CHUNK_CELLS // max(1, frame.shape[1]))
    for start in range(0, len(frame), step):
        report(start / len(frame))
        rows = slice(start, start + step)
        cells = [
            _numbers(part.iloc[rows]) if isinstance(part, pd.DataFrame) else part[rows] for part in parts
        ]
        # Readers skip an empty line, which a lone missing cell would be.
        file.write(b"\n".join([b",".join(row) or b'""' for row in zip(*cells, strict=True)]) + b"\n")


def _numbers(frame: pd.DataFrame) -> list[bytes]:
    """A line for each row. orjson finds the shortest exact digits many times faster than `to_csv`."""
    text = orjson.dumps(np.ascontiguousarray(frame, dtype=float), option=orjson.OPT_SERIALIZE_NUMPY)
    return text.replace(b"null", b"").replace(b".0,", b",").replace(b".0]", b"]")[2:-2].split(b"],[")


def _field(cell: Any) -> bytes:
    text = cell if isinstance(cell, str) else cell_text(cell)
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = f"'{text}"
    if _NEEDS_QUOTES.search(text):
        text = '"{}"'.format(text.replace('"', '""'))
    return text.encode(errors="replace")
