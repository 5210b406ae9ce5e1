"""Reading a table from a file or from pasted cells."""

import os
import re
import stat
from dataclasses import replace
from pathlib import Path
from typing import Any

from somlens.base.errors import SomlensError
from somlens.base.progress import stage
from somlens.base.words import listed, quoted
from somlens.tables.cells import Row, row_grid
from somlens.tables.decoding import to_utf8
from somlens.tables.dialect import may_be_split_numbers, split_lines
from somlens.tables.frames import as_table
from somlens.tables.header import find_header
from somlens.tables.interpret import interpret
from somlens.tables.limits import MAX_FILE_BYTES, check_file_size
from somlens.tables.merged_cells import filled_down
from somlens.tables.notes import Notes
from somlens.tables.read_settings import ReadSettings
from somlens.tables.som_pak import som_pak_grid
from somlens.tables.table import Table
from somlens.tables.text_files import text_grid
from somlens.tables.workbooks import Workbook, is_workbook

__all__ = ["SUFFIXES", "as_table", "file_bytes", "preview_lines", "read_bytes", "read_table", "sheet_names"]

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".xlsx", ".xlsm", ".xls", ".ods")
_PREVIEW_LINES = 40
_OTHER_FORMAT = re.compile(rb'\s*(<\?xml|<!doctype|<html|<table|%PDF|\{\\rtf|(\[\s*)?\{\s*")', re.IGNORECASE)


def read_table(path: str | os.PathLike[str], **overrides: Any) -> Table:
    """Read a CSV or other text table, a workbook, or a SOM_PAK data file.

    What is not overridden is found from the file: `encoding`, `separator`, `decimal`, `header` (a line
    number from 1, or 0 for none), `missing` (more markers), `sheet` and `detection_limit`.
    """
    settings = ReadSettings.of(**overrides)
    return read_bytes(file_bytes(path), Path(path).name, settings)


def file_bytes(path: str | os.PathLike[str]) -> bytes:
    """A file's content, if it can be read and is within the limit."""
    if not isinstance(path, str | os.PathLike):
        raise SomlensError(f"A file name is needed, not a {type(path).__name__}.")
    try:
        file = Path(path).expanduser()
        status = file.stat()
        if stat.S_ISDIR(status.st_mode):
            raise SomlensError(f"“{path}” is a folder. Choose a file in it.")
        check_file_size(status.st_size)
        with file.open("rb") as stream:
            return stream.read(-1 if stat.S_ISREG(status.st_mode) else MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise SomlensError(f"There is no file “{path}”.") from None
    except OSError as error:
        raise SomlensError(f"“{path}” cannot be read: {error.strerror or error}.") from None


def read_bytes(raw: bytes, source: str, settings: ReadSettings) -> Table:
    """Read a file's content. `source` is what to call it."""
    check_file_size(len(raw))
    with stage("Reading"):
        table = _read_sheet(raw, settings) if is_workbook(raw) else _read_text(raw, source, settings)
    return replace(table, source=source)


def _read_sheet(raw: bytes, settings: ReadSettings) -> Table:
    book, notes = Workbook(raw), Notes()
    with stage(end=0.6):
        sheet, others = book.choose(settings.sheet)
        grid = row_grid(_sheet_rows(book, sheet, settings, notes))
    if settings.sheet is None and len(book.sheets) > 1:
        rest = listed([name for name in book.sheets if name != sheet])
        notes.add(f"Read the sheet {quoted(sheet)}. Set the sheet to read {rest}.", doubt=bool(others))
    with stage(start=0.6):
        table = interpret(grid, settings, notes)
    return replace(table, sheets=book.sheets, detected=replace(table.detected, sheet=sheet, encoding=None))


def _sheet_rows(book: Workbook, sheet: str, settings: ReadSettings, notes: Notes) -> list[Row]:
    rows = book.rows(sheet)
    if book.lacks_results() and any("" in row.cells for row in rows):
        notes.add(
            "The workbook has formulas that were saved without their results, and those read as empty. "
            "Open it in a spreadsheet program and save it again.",
            doubt=True,
        )
    if merges := book.merges.get(sheet):
        return filled_down(
            rows, merges, find_header(row_grid(rows), settings.header, Notes()).body_line, notes
        )
    return rows


def _read_text(raw: bytes, source: str, settings: ReadSettings) -> Table:
    if not raw:
        raise SomlensError(f"{quoted(source)} is empty.")
    data, encoding, unsure = to_utf8(raw, settings.encoding)
    if _OTHER_FORMAT.match(data, 0, 1000):
        raise SomlensError(
            f"{quoted(source)} is a document, not a table. Save its table as CSV, xlsx or ods."
        )
    notes = Notes()
    if not settings.encoding and not encoding.startswith("utf"):
        notes.add(f"The text was read as {encoding}. If letters look wrong, set the encoding.", doubt=unsure)
    if not settings.header and settings.separator in (None, "space") and (grid := som_pak_grid(data, source)):
        notes.add("Read as a SOM_PAK data file.")
    else:
        grid = text_grid(data, settings)
    if grid.separator == "," and not settings.separator and may_be_split_numbers(grid.head):
        notes.add(
            "Each line was split in two at its comma. If that is a decimal comma, set the separator to “;”.",
            doubt=True,
        )
    table = interpret(grid, settings, notes)
    return replace(table, detected=replace(table.detected, encoding=encoding, sheet=None))


def sheet_names(raw: bytes, source: str) -> tuple[str, ...]:
    """None for a text file or a workbook that cannot be opened."""
    try:
        return Workbook(raw).sheets if is_workbook(raw) else ()
    except SomlensError:
        return ()


def preview_lines(raw: bytes, source: str, settings: ReadSettings) -> list[str]:
    """The first lines as they are, or a sheet's rows with tabs between cells; none if there is no text."""
    try:
        if is_workbook(raw):
            book = Workbook(raw)
            rows = {row.line: row for row in book.rows(book.choose(settings.sheet)[0], _PREVIEW_LINES)}
            lines = [
                "\t".join(rows[line].texts) if line in rows else "" for line in range(1, _PREVIEW_LINES + 1)
            ]
            lines = lines[: max(rows, default=0)]
        else:
            data = to_utf8(raw[:400_000], settings.encoding, errors="replace").data
            lines = split_lines(data.decode("utf-8-sig"))[:_PREVIEW_LINES] if raw else []
    except SomlensError:
        return []
    return [line[:1000] for line in lines]
