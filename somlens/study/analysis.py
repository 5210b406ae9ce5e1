"""A map together with the results that have been computed from it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from threading import RLock
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from somlens.base.lazy import lazy
from somlens.base.progress import checkpoint
from somlens.information.loss import Network
from somlens.maps.som import Som

T = TypeVar("T")
P = ParamSpec("P")

_KEPT_RESULTS = 12  # of each measure
# In exponentials, or what takes as long. A picture of the first cost keeps up with a drag.
_EXACT_PICTURE_COST, _PREVIEW_COST = 100e6, 42e6
_CHART_PREVIEW_COST, _THREADED_COST = 20e6, 15e6
_LEAST_PREVIEW_ROWS = 100


@dataclass(frozen=True, eq=False)
class Analysis:
    som: Som
    previewed_share: float = 1.0  # see `Network`
    _results: dict[str, dict[Hashable, Any]] = field(default_factory=dict, init=False, repr=False)
    _locks: dict[str, RLock] = field(default_factory=dict, init=False, repr=False)

    @lazy
    def network(self) -> Network:
        return Network(self.som.cloud, self.som.weights, self.som.groups, self.previewed_share)

    @property
    def _cost_a_row(self) -> float:
        """Of the variable losses, and about eight maps of unit or joint losses."""
        units, components = self.som.weights.shape
        return float(units * (components + 8 * (8 + units / 40)))

    @property
    def needs_preview(self) -> bool:
        rows = len(self.som.rows)
        return rows * self._cost_a_row > _EXACT_PICTURE_COST and rows > 3 * _LEAST_PREVIEW_ROWS

    @property
    def worth_threads(self) -> bool:
        """For the panels of one picture. Small ones would only queue for the interpreter."""
        return len(self.som.rows) * self._cost_a_row > _THREADED_COST

    @lazy
    def chart_sample(self) -> "Analysis":
        """For variable and row losses, which cost less for each row and need more of them."""
        units, components = self.som.weights.shape
        count = int(_CHART_PREVIEW_COST / units / (components + 14))
        return self._preview(count) if count > len(self.sample.som.rows) else self.sample

    @lazy
    def sample(self) -> "Analysis":
        """The same map with few enough rows to keep up with a slider."""
        return self._preview(max(_LEAST_PREVIEW_ROWS, int(_PREVIEW_COST / self._cost_a_row)))

    def _preview(self, count: int) -> "Analysis":
        share = count / len(self.som.rows)
        return Analysis(self.sampled(count).som, share) if share < 1 else self

    def sampled(self, count: int) -> "Analysis":
        """The same map with a fixed sample of rows, spread over the units as all rows are."""
        som = self.som
        if len(som.rows) <= count:
            return self
        chosen = som.spread_sample(count)
        prepared = replace(som.prepared, rows=som.rows[chosen], data=som.data[chosen])
        return Analysis(replace(som, prepared=prepared, cloud=som.cloud.take(chosen)))


@dataclass(frozen=True)
class Task(Generic[T]):
    """One measure of one map under some settings. It is computed once, by whichever thread asks first."""

    compute: Callable[..., T]
    analysis: Analysis
    args: tuple[Any, ...]

    @property
    def name(self) -> str:
        return self.compute.__name__

    def peek(self) -> T | None:
        """The result if it exists. Never waits."""
        result: T | None = self.analysis._results.get(self.name, {}).get(self.args)
        return result

    def put(self, result: T) -> None:
        # A new dict each time, so that other threads can read without a lock.
        others = [item for item in self.analysis._results.get(self.name, {}).items() if item[0] != self.args]
        self.analysis._results[self.name] = dict([*others[1 - _KEPT_RESULTS :], (self.args, result)])

    def get(self) -> T:
        if (result := self.peek()) is not None:
            return result
        lock = self.analysis._locks.setdefault(self.name, RLock())
        while not lock.acquire(timeout=0.02):
            checkpoint()
        try:
            if (result := self.peek()) is None:
                result = self.compute(self.analysis, *self.args)
                self.put(result)
            return result
        finally:
            lock.release()


def measure(compute: Callable[Concatenate[Analysis, P], T]) -> Callable[Concatenate[Analysis, P], Task[T]]:
    """Turn a function of an analysis and hashable settings into one that gives a `Task`."""

    def task(analysis: Analysis, /, *args: P.args, **_: P.kwargs) -> Task[T]:
        return Task(compute, analysis, args)

    return task
