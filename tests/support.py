"""Helpers that tests of several layers share."""

from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data"
_SHARED = Path(__file__).parents[2] / "shared"


def shared(relative):
    """A file that the project may not ship. The test is skipped where it is absent."""
    path = _SHARED / relative
    if not path.exists():
        pytest.skip(f"shared/{relative} is not here")
    return path
