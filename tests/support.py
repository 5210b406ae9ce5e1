"""Helpers that tests of several layers share."""

from pathlib import Path

import numpy as np
import pytest

import somlens
from somlens.examples import example_path
from somlens.study.study import Study, train_map
from somlens.tables.read import as_table

DATA = Path(__file__).parent / "data"
_SHARED = Path(__file__).parents[2] / "shared"


def shared(relative):
    """A file that the project may not ship. The test is skipped where it is absent."""
    path = _SHARED / relative
    if not path.exists():
        pytest.skip(f"shared/{relative} is not here")
    return path


def clustered(rows, variables, seed=0, missing=0.0):
    """Four Gaussian clusters, with this share of cells missing outside the first column."""
    random = np.random.default_rng(seed)
    centres = 2 * random.normal(size=(4, variables))
    data = centres[random.integers(4, size=rows)] + random.normal(size=(rows, variables))
    data[:, 1:][random.random((rows, variables - 1)) < missing] = np.nan
    return data


def example(name):
    return somlens.read_table(example_path(name))


def studied(table, **settings):
    """A study with a trained map, of a Table or anything that makes one."""
    study = Study(as_table(table)).with_settings(**settings)
    return study.with_map(train_map(study.table, study.training))
