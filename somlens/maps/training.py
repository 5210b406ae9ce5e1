"""Training a map, step by step."""

from collections.abc import Callable, Iterator

import numpy as np

from somlens.base.arrays import Floats
from somlens.base.blocks import single_threaded_blas
from somlens.base.errors import SomlensError
from somlens.base.progress import report, stage
from somlens.maps import recipe
from somlens.maps.cloud import Cloud
from somlens.maps.engine import Engine, Search
from somlens.maps.lattice import Lattice
from somlens.maps.settings import MapSettings
from somlens.maps.som import Som
from somlens.tables.prepare import Prepared, prepare
from somlens.tables.table import Table

MAX_ONLINE_STEPS = 50_000_000
MAX_WEIGHTS = 50_000_000

Observer = Callable[[Som, float], None]


def train_table(table: Table, settings: MapSettings, observe: Observer | None = None) -> Som:
    """Scale the table and train on it. `observe` gets the map so far, and the share of training done."""
    with stage("Training", 0, 0.05):
        prepared = prepare(table, settings.scaling)
    with stage("Training", 0.05, 1):
        return train_prepared(prepared, settings, observe)


def train_prepared(prepared: Prepared, settings: MapSettings, observe: Observer | None = None) -> Som:
    data = prepared.data
    with single_threaded_blas():
        with stage(end=0.02):
            cloud = Cloud.of(data)
            axes = recipe.principal_axes(cloud)
        settings = recipe.resolved(settings, len(data), axes)
        assert settings.shape is not None
        lattice = Lattice(*settings.shape, settings.lattice)
        if lattice.size * cloud.width > MAX_WEIGHTS:
            raise SomlensError(
                f"{lattice.size:,} units × {cloud.width:,} variables is over the limit of "
                f"{MAX_WEIGHTS:,} weights. Choose a smaller map."
            )
        if settings.start == "pca":
            start = recipe.linear_start(lattice, axes)
        else:
            start = recipe.random_start(lattice, data, axes, settings.seed)

        with stage(start=0.02):
            for engine, done in _steps(settings, lattice, start, data, cloud):
                report(done)
                if observe:
                    observe(Som(prepared, cloud, lattice, engine.unit_weights, settings), done)
        return Som(prepared, cloud, lattice, engine.unit_weights, settings)


def _steps(
    settings: MapSettings, lattice: Lattice, start: Floats, data: Floats, cloud: Cloud
) -> Iterator[tuple[Engine, float]]:
    assert settings.epochs is not None
    assert settings.radius is not None
    batch = settings.method == "batch"
    steps = settings.epochs * (1 if batch else len(data))
    if steps > MAX_ONLINE_STEPS:
        raise SomlensError(
            f"Online training would take {steps:,} steps, and the limit is {MAX_ONLINE_STEPS:,}. "
            "Use fewer epochs, or batch training."
        )
    rates = np.ones(steps) if batch else settings.learning_rate * np.geomspace(1, 0.01, steps)
    radii = recipe.radii(settings.radius, settings.final_radius, steps)
    engine = Engine(lattice, start, radii, rates, settings.seed)
    yield engine, 0.0
    if batch:
        search = Search(cloud, lattice)
        for epoch in range(steps):
            with stage(start=epoch / steps, end=(epoch + 1) / steps):
                engine.batch_epoch(search, epoch)
            yield engine, (epoch + 1) / steps
    else:
        for count, _ in enumerate(engine.online_steps(data), start=1):
            yield engine, count / min(steps, 100)
