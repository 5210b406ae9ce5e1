"""Computing a loss in the quickest precision that keeps its accuracy."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from somlens.base.arrays import Floats
from somlens.information.firing import Response

_LEAST_WORK = 1e6  # under this, double precision takes no longer


class Rounded(NamedTuple):
    values: Floats
    error: float


def expected_error(response: Response, rounding: float, *, steady: float, random: float) -> float:
    """`rounding` is that of a typical row. Its `random` part cancels between rows, unless they are equal.

    The callers' factors cover the largest errors that `benchmarks.accuracy` has found.
    """
    return float(rounding * (steady + random / response.cloud.variety**0.5))


def precisely(
    compute: Callable[[Response], Rounded], response: Response, spread: float, *, mixed: bool = False
) -> Floats:
    """The first result whose error is within the tolerance: in single, mixed or double precision.

    Single is tried if the guess at the losses' `spread`, over their size, gives it a chance.
    In `mixed` precision only `Response.product` is single.
    """
    tries = []
    if response.single_rounding < response.pairing.tolerance * spread:
        tries.append(replace(response, precision=np.float32, products=np.float32))
    if mixed:
        tries.append(replace(response, products=np.float32))
    for attempt in tries if response.pairing.work > _LEAST_WORK else ():
        rough = compute(attempt)
        if rough.error < response.pairing.tolerance * np.ptp(rough.values):
            return rough.values
    return compute(response).values
