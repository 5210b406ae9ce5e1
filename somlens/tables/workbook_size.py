"""Refuses a workbook that would unpack to too much, before the spreadsheet library allocates it."""

import io
import re
import zipfile
from collections.abc import Iterator

from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint
from somlens.tables import limits

_CHUNK = 1 << 20
_COLUMN_OF_A_VALUE = re.compile(rb""" r=["']([A-Z]{1,3})\d+["'][^>]*(?<!/)>(?!</)""")
_ROW_OF_A_VALUE = re.compile(rb""" r=["'][A-Z]{1,3}(\d{1,12})["'][^>]*(?<!/)>(?!</)""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>")
_ODS_REPEAT = re.compile(rb"""-repeated=["'](\d{1,15})""")


def check_workbook_size(raw: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        if unpacked > limits.MAX_UNPACKED_BYTES:
            raise SomlensError(
                f"The workbook unpacks to {unpacked / 1e6:,.0f} MB, and the limit is "
                f"{limits.MAX_UNPACKED_BYTES / 1e6:,.0f} MB. Save the sheet as CSV."
            )
        for name in archive.namelist():
            if name == "content.xml":
                _check_ods(_chunks(archive, name))
            elif "worksheets/" in name and name.endswith(".xml"):
                _check_xlsx(_chunks(archive, name))


def _chunks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """The XML, cut between tags."""
    with archive.open(name) as part:
        rest = b""
        while chunk := part.read(_CHUNK):
            checkpoint()
            whole, bracket, last = (rest + chunk).rpartition(b"<")
            yield whole
            rest = (bracket + last)[:_CHUNK]
        yield rest


def _check_extent(rows: int, columns: int) -> None:
    if rows * columns > limits.MAX_SHEET_CELLS:
        raise SomlensError(
            f"A sheet reaches over {rows:,} rows and {columns:,} columns, and the limit is "
            f"{limits.MAX_SHEET_CELLS:,} cells. Delete stray cells far from the table, or save it as CSV."
        )


def _check_xlsx(chunks: Iterator[bytes]) -> None:
    """The size that a sheet declares is often wrong, so the cells themselves are looked at."""
    rows = columns = 0
    for chunk in chunks:
        for letters in set(_COLUMN_OF_A_VALUE.findall(chunk)):
            column = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
            columns = max(columns, column)
        rows = max([rows, *map(int, set(_ROW_OF_A_VALUE.findall(chunk)))])
        _check_extent(rows, columns)


def _check_ods(chunks: Iterator[bytes]) -> None:
    """A few bytes can repeat a cell a billion times. Empty repeats at the edges are usual and harmless."""
    row = column = rows = columns = 0
    for chunk in chunks:
        for tag, attributes in _ODS_TAG.findall(chunk):
            repeat = int(found[1]) if (found := _ODS_REPEAT.search(attributes)) else 1
            if tag == b"table":
                row = rows = columns = 0
            elif tag == b"table-row":
                row, column = row + repeat, 0
            else:
                column += repeat
                if b"value" in attributes:
                    rows, columns = row, max(columns, column)
                    _check_extent(rows, columns)
