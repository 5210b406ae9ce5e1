"""How large a table may be. Each limit is checked before the memory is spent."""

from somlens.base.errors import SomlensError

MAX_FILE_BYTES = 2_000_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 30_000_000  # of the rectangle around a sheet's cells, which is what gets allocated
MAX_CELLS = 200_000_000
MAX_COLUMNS = 20_000
MAX_CATEGORIES = 1000


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise SomlensError(
            f"The file has {size / 1e6:,.0f} MB, and the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB. "
            "Save a sample of its rows, or fewer columns."
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise SomlensError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep fewer, or transpose it if its variables are in rows."
        )
    if rows * columns > MAX_CELLS:
        raise SomlensError(
            f"The table has {rows:,} rows of {columns:,} cells, and the limit is {MAX_CELLS:,} cells. "
            "Use a sample of its rows, or fewer columns."
        )
