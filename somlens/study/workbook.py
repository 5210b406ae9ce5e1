"""Tables as the sheets of an xlsx workbook."""

import math
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from somlens.base.errors import SomlensError
from somlens.base.files import replacing
from somlens.base.progress import Cancelled, checkpoint, each, report, stage

MAX_ROWS, MAX_COLUMNS, MAX_TEXT = 1_048_575, 16_384, 32_767  # Excel's limits, with a row for the header
_CHUNK_CELLS = 20_000


class _Cancellable:
    """A file that lets Cancel stop the zipping of a workbook, for which XlsxWriter has no hook."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._cancelled = file, False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def write(self, data: bytes) -> int:
        try:
            if not self._cancelled:
                checkpoint()
        except Cancelled:
            self._file, self._cancelled = BytesIO(), True  # the abandoned zip file still writes its end
            raise
        return self._file.write(data)


def check_sheet_size(name: str, rows: int, columns: int) -> None:
    for count, most, what in ((rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns")):
        if count > most:
            raise SomlensError(
                f"Excel holds at most {most:,} {what}, and “{name}” has {count:,}. Save it as CSV."
            )


def save_workbook(frames: Mapping[str, pd.DataFrame], path: str | Path) -> None:
    """The names must be fit for sheets."""
    for name, frame in frames.items():
        check_sheet_size(name, *frame.shape)
    with replacing(path) as file, TemporaryDirectory() as scratch, ExitStack() as open_sheets:
        book = Workbook(_Cancellable(file), {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        bold = book.add_format({"bold": True})

        def write(name: str) -> None:
            sheet = book.add_worksheet(name)
            open_sheets.callback(sheet.row_data_fh.close)  # a cancelled book is never closed
            _write_sheet(sheet, frames[name], bold)

        with stage("Saving", end=0.8):
            each(write, frames)
        try:
            with stage("Saving", start=0.8):
                book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, which `replacing` puts in words


def _write_sheet(sheet: Any, frame: pd.DataFrame, bold: Any) -> None:
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, bold)
    for place, name in enumerate(frame.columns):
        sheet.set_column(place, place, min(max(len(str(name)) + 3, 10), 40))
    _write_row(sheet, 0, map(str, frame.columns))
    step = max(1, _CHUNK_CELLS // max(1, frame.shape[1]))
    for start in range(0, len(frame), step):
        report(start / len(frame))
        chunk = frame.iloc[start : start + step].to_numpy(dtype=object, na_value=math.nan)
        for row, cells in enumerate(chunk.tolist(), start + 1):
            _write_row(sheet, row, cells)


def _write_row(sheet: Any, row: int, cells: Iterable[Any]) -> None:
    for column, cell in enumerate(cells):
        if isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif isinstance(cell, float | int):
            if math.isfinite(cell):
                sheet.write_number(row, column, cell)
        else:
            _write_text(sheet, row, column, str(cell))


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > MAX_TEXT:
        raise SomlensError(
            f"Excel holds at most {MAX_TEXT:,} characters in a cell, and row {row:,} of “{sheet.name}” has "
            f"{len(text):,}. Save it as CSV."
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, unless it comes in pieces.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)
