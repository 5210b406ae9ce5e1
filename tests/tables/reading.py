"""Short ways to read a table that is written in a test."""

from somlens.tables.read import read_bytes
from somlens.tables.read_settings import ReadSettings


def read(content, source="table.csv", **overrides):
    raw = content.encode() if isinstance(content, str) else content
    return read_bytes(raw, source, ReadSettings(**overrides))


def cells(table, name):
    """A column as a list, with None for missing."""
    return [None if cell != cell else cell for cell in table.frame[name].tolist()]


def said(table):
    return " ".join(table.notes)
