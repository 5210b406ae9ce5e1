"""Sheets of xlsx, xls and ods workbooks as a grid."""

import datetime
import io
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint, report
from somlens.base.words import listed, quoted
from somlens.tables.cells import Cell, Row
from somlens.tables.limits import check_shape
from somlens.tables.merged_cells import Merge

T = TypeVar("T")

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UNREADABLE = (
    "This workbook cannot be opened: it is damaged, has a password, or is some other kind of archive. "
    "Save the table again as xlsx, ods or CSV."
)


def is_workbook(raw: bytes) -> bool:
    """Judged by content, since exports often put CSV in a file called .xls."""
    return raw.startswith((_ZIP, _OLE))


@contextmanager
def _reading() -> Iterator[None]:
    import zipfile
    import zlib

    from python_calamine import CalamineError

    try:
        yield
    except SomlensError:
        raise
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise SomlensError(_UNREADABLE) from None
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # how Rust fails; it cannot be imported
            raise SomlensError(_UNREADABLE) from None
        raise


def _cancellable(load: Callable[[], T]) -> T:
    """The library parses a sheet in one call. On Cancel, that is left to finish by itself."""
    pool = ThreadPoolExecutor(1, thread_name_prefix="somlens-workbook")
    loading = pool.submit(load)
    pool.shutdown(wait=False)
    while not wait([loading], timeout=0.05).done:
        checkpoint()
    return loading.result()


class Workbook:
    def __init__(self, raw: bytes) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        from somlens.tables.workbook_size import check_workbook_size

        with _reading():
            if raw.startswith(_ZIP):
                check_workbook_size(raw)
            self._book = _cancellable(lambda: CalamineWorkbook.from_filelike(io.BytesIO(raw)))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self._raw = raw
        # Of each sheet that was read in full, the cells that are merged down one column.
        self.merges: dict[str, list[Merge]] = {}
        self.sheets = tuple(sheet.name for sheet in sheets)
        self._visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def choose(self, wanted: str | None) -> tuple[str, list[str]]:
        """The sheet to read, by name or by number from 1; and others that might have been meant."""
        if wanted is None:
            return self._first_with_a_table()
        for name in (wanted, *(name for name in self.sheets if name.casefold() == wanted.casefold())):
            if name in self.sheets:
                return name, []
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.sheets):
            return self.sheets[int(wanted) - 1], []
        raise SomlensError(f"There is no sheet {quoted(wanted)}. The sheets are {listed(self.sheets, 30)}.")

    def _first_with_a_table(self) -> tuple[str, list[str]]:
        names = self._visible or list(self.sheets)
        if not names:
            raise SomlensError("The workbook has no sheet with cells.")
        if len(names) == 1:
            return names[0], []
        # Cover sheets and notes have few numbers.
        numbers = {
            name: sum(isinstance(cell, float) for row in self.rows(name, 40) for cell in row.cells)
            for name in names
        }
        tables = [name for name in names if numbers[name] > max(numbers.values()) / 10]
        first, *others = tables or [name for name in names if self.rows(name, 40)] or names[:1]
        return first, others

    def rows(self, name: str, most: int | None = None) -> list[Row]:
        """Lines are the row numbers that the spreadsheet shows."""
        with _reading():
            sheet = self._sheet(name, with_merges=most is None)
            if sheet.start is None or sheet.end is None:
                return []
            check_shape(sheet.height, sheet.width)
            rows: list[Row] = []
            split: Iterator[Any] = sheet.iter_rows(preserve_errors=True)
            for line, cells in enumerate(split, 1):
                if line > sheet.start[0]:
                    # The garbage collector skips tuples; going through lists, it would stall the window.
                    rows.append(
                        Row(line, tuple(cell if type(cell) is float else _cell(cell) for cell in cells))
                    )
                if len(rows) == most:
                    break
                if not line % 64:
                    report(line / (sheet.end[0] + 1))
        return rows

    def _sheet(self, name: str, with_merges: bool) -> Any:
        from python_calamine import MergedCellsNotSupported

        try:
            sheet = _cancellable(lambda: self._book.get_sheet_by_name(name, load_merged_cells=with_merges))
        except MergedCellsNotSupported:  # ods
            return self._sheet(name, with_merges=False)
        if with_merges and sheet.start:
            self.merges[name] = [
                Merge(left - sheet.start[1], top + 1, bottom + 1)
                for (top, left), (bottom, right) in sheet.merged_cell_ranges
                if left == right
            ]
        return sheet

    def lacks_results(self) -> bool:
        from somlens.tables.formulas import has_formulas_without_results

        with _reading():
            return has_formulas_without_results(self._raw)


def _cell(value: Any) -> Cell:
    if isinstance(value, bool | str | datetime.date | datetime.time):
        return str(value)
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    return float(value) if isinstance(value, int) else str(value.value)
