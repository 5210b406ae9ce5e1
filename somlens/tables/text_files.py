"""Text files as a grid: the two ends split carefully, and the middle of a long one in quick blocks."""

import codecs
import io
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from somlens.base.progress import checkpoint
from somlens.tables.cells import Expected, Grid, Piece, Row
from somlens.tables.dialect import Dialect, declared_separator, find_dialect, split_lines
from somlens.tables.limits import check_shape
from somlens.tables.read_settings import ReadSettings

BLOCK_BYTES = 6_000_000
END_BYTES = 30_000
END_LINES = 60
_MISSING = ["NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "?", "-", ".", "#N/A"]
_NO_MARK = "\x01"  # as a decimal mark, lets only whole numbers through


@dataclass(frozen=True)
class _TextBlock:
    data: memoryview
    first_line: int
    lines: int
    dialect: Dialect

    def rows(self) -> list[Row]:
        return self.dialect.split(split_lines(str(self.data, "utf-8")), self.first_line)

    def columns(self, expected: Expected) -> tuple[int, list[Piece]] | None:
        if self.lines < expected.width / 10:
            return None  # pandas spends more on so many short columns than it saves
        data = bytes(self.data)
        if not self._is_regular(data, expected):
            return None
        try:
            columns = self._parse(data, expected, set(range(expected.width)) - expected.numeric)
            # Among words, True or 1.50 would not come back as it was written.
            odd = {place for place in expected.numeric if columns[place].dtype.kind not in "if"}
            if odd:
                columns |= self._parse(data, expected, odd, only=sorted(odd))
        except (ValueError, KeyError, OverflowError):
            return None
        if len(columns) != expected.width or len(columns[0]) != self.lines:
            return None
        pieces, blank = [], np.arange(self.lines)
        # One large array gets huge pages, which the system hands out far faster than many small ones.
        numbers = iter(np.array([cells for cells in columns.values() if cells.dtype != object], dtype=float))
        for cells in columns.values():
            if cells.dtype == object:
                pieces.append(Piece.of(cells.tolist()))
                blank = blank[cells[blank] == ""]
            else:
                pieces.append(Piece(next(numbers)))
                blank = blank[np.isnan(cells[blank])]
        if self.dialect.separator == "space" and (columns[expected.width - 1] == "").any():
            return None
        if blank.size and self.dialect.delimiter.encode() * (expected.width - 1) in data.translate(
            None, b'" '
        ):
            return None
        return self.lines, pieces

    def _is_regular(self, data: bytes, expected: Expected) -> bool:
        """Whether every line is one full row of data. pandas would pad a short one without a word."""
        separator, quote = self.dialect.separator, self.dialect.quote.encode()
        if not self.dialect.suits_pandas or b"\0" in data or expected.width < 2:
            return False
        if b"#" in data and (data.startswith(b"#") or b"\n#" in data):
            return False
        heading = expected.heading.encode()
        if any(letter in data for letter in _letters(heading)) and heading in data:
            return False
        if separator == "space":
            return True  # its short rows are found by their missing last cell
        codes = np.frombuffer(data, dtype=np.uint8)
        between = codes == ord(self.dialect.delimiter)
        if quote in data:
            between &= ~np.logical_xor.accumulate(codes == ord(quote))
        return int(np.count_nonzero(between)) == self.lines * (expected.width - 1)

    def _parse(
        self, data: bytes, expected: Expected, texts: set[int], only: list[int] | None = None
    ) -> dict[int, np.ndarray]:
        blanks = self.dialect.separator == "space"
        markers = _MISSING if blanks else ["", *_MISSING]
        by_column: dict[Any, list[str]] = dict.fromkeys(expected.numeric - texts, markers)
        frame = pd.read_csv(
            io.BytesIO(data),
            sep=r"\s+" if blanks else self.dialect.delimiter,
            quotechar=self.dialect.quote,
            header=None,
            usecols=only,
            decimal=expected.decimal or _NO_MARK,
            dtype=dict.fromkeys(texts, object) or None,
            keep_default_na=False,
            na_values=by_column if texts else markers,
            skip_blank_lines=False,
            skipinitialspace=b" " in data,  # it costs a third more time
            low_memory=False,
        )
        return {cast(int, place): cells.to_numpy() for place, cells in frame.items()}


def _letters(heading: bytes) -> list[int]:
    """One letter of a heading. Looking for it first is many times quicker than looking for the word."""
    return [letter for letter in heading if letter not in b"0123456789eE+-., "][:1]


def text_grid(data: bytes | bytearray, settings: ReadSettings, dialect: Dialect | None = None) -> Grid:
    """`data` is UTF-8. A `dialect` is given where the format fixes it."""
    start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    end_of_line = b"\n" if data.find(b"\n", 0, BLOCK_BYTES) >= 0 or b"\r" not in data else b"\r"
    view = memoryview(data)

    def after(position: int, size: int, lines: int = 1) -> int:
        """A place to cut, at least this far on, and if possible not inside a quoted cell."""
        end = position
        for _ in range(lines - 1):
            if not (end := data.find(end_of_line, end) + 1):
                return len(data)
        first = end = data.find(end_of_line, max(end, position + size)) + 1 or len(data)
        quotes = data.count(b'"', position, end) if data.find(b'"', position, end) >= 0 else 0
        while quotes % 2 and end < min(len(data), first + END_BYTES):
            previous, end = end, data.find(end_of_line, end) + 1 or len(data)
            quotes += data.count(b'"', previous, end)
        return first if quotes % 2 else end

    def lines_in(begin: int, end: int) -> int:
        return int(np.count_nonzero(np.frombuffer(view[begin:end], dtype=np.uint8) == ord(end_of_line)))

    opening = data[start : start + BLOCK_BYTES].partition(end_of_line)[0]
    check_shape(1, max(map(opening.count, b",;\t")) + 1)
    cut = after(start, END_BYTES, END_LINES + (settings.header or 0))
    tail_start = len(data) - END_BYTES
    if tail_start - cut < END_BYTES:
        cut = len(data)
    lines = split_lines(str(view[start:cut], "utf-8"))
    if declared := declared_separator(lines[0]):
        lines[0] = ""
    dialect = dialect or find_dialect(lines, settings.separator or declared)
    grid = Grid(dialect.split(lines), separator=dialect.separator)
    if cut == len(data):
        return grid
    blocks, line = [], len(lines) + 1
    while cut < len(data):
        checkpoint()
        size = min(BLOCK_BYTES, tail_start - cut) if cut < tail_start else len(data)
        begin, cut = cut, after(cut, size)
        blocks.append(_TextBlock(view[begin:cut], line, lines_in(begin, cut), dialect))
        line += blocks[-1].lines
    check_shape(line, max((len(row.cells) for row in grid.head[-5:]), default=1))
    return replace(grid, middle=blocks[:-1], tail=blocks[-1].rows())
