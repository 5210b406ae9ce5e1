"""The one routine for firing probabilities and information (equations 2–5). Losses are its callers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from somlens.base.arrays import Floats, norms
from somlens.base.blocks import sum_over_blocks
from somlens.base.lazy import lazy
from somlens.maps.cloud import BLOCK_CELLS, Cloud, Precision

# Logits within this of 0 can be exponentiated as they are, even in single precision.
_SAFE_LOGIT = 25.0
# Sums and exponentials round too, however small the logits are.
_LEAST_REACH = 4.0
# Activations under exp(this) change no result, and would slow the arithmetic as denormals.
_LOWEST_LOGIT = {np.float32: -40.0, np.float64: -100.0}


def plogp(probabilities: Floats) -> Floats:
    return probabilities * np.log(np.maximum(probabilities, 1e-300))


def mutual_information(negentropy_sum: Any, probability_sums: Floats, rows: int) -> Any:
    """Equation 5, from sums over the rows of Σ p log p and of p(j|s). The last axis is the units'."""
    marginal = probability_sums / probability_sums.sum(axis=-1, keepdims=True)
    return negentropy_sum / rows - plogp(marginal).sum(axis=-1)


@dataclass(frozen=True, eq=False)
class Firing:
    """How a block of B rows fires the M units: p(j|s) = activations / totals."""

    logits: Floats  # (B, M)
    activations: Floats  # (B, M): exp(logits)
    totals: Floats  # (B,)

    def probabilities(self, out: Floats | None = None) -> Floats:
        return np.asarray(np.multiply(self.activations, (1 / self.totals)[:, None], out=out))

    def mean_logits(self) -> Floats:
        """(B,): in double precision."""
        return np.asarray(np.vecdot(self.activations, self.logits) / self.totals.astype(float))

    @lazy
    def centred(self) -> tuple[Floats, Floats]:
        """p, and p × (log p − Σ p log p)."""
        probabilities = self.probabilities()
        deviations = self.logits - self.mean_logits().astype(self.logits.dtype)[:, None]
        deviations *= probabilities
        return probabilities, deviations

    def negentropies(self) -> Floats:
        """(B,): Σ p log p of each row, in double precision."""
        return np.asarray(self.mean_logits() - np.log(self.totals, dtype=float))

    def sums(self) -> tuple[float, Floats]:
        """What `mutual_information` needs of this block."""
        return float(self.negentropies().sum()), ((1 / self.totals) @ self.activations).astype(float)


@dataclass(frozen=True, eq=False)
class Response:
    """The units' Gaussian response, of width σ, to the rows of a cloud.

    `factors` multiply each component's part of the squared distance; a deletion is a choice of factors.
    """

    cloud: Cloud
    weights: Floats
    sigma: float
    factors: Floats | float = 1.0
    precision: Precision = np.float64
    log_prior: Floats | float = 0.0  # (M,), none above 0: added to each unit's logits
    highest_factor: float = 0.0  # that a caller will raise any of `factors` to

    @lazy
    def sharpness(self) -> float:
        """1 / 2σ², in the cloud's steps."""
        return min(self.cloud.scale / self.sigma, 1e145) ** 2 / 2

    @lazy
    def _reaches(self) -> Floats:
        """(S,): none of a row's logits, nor any sum on the way to one, is further from 0 than this."""
        unit = float(norms(self.cloud.inward(self.weights)).max())
        factor = max(float(np.max(self.factors)), self.highest_factor)
        with np.errstate(over="ignore"):
            return self.sharpness * factor * unit * (2 * self.cloud.lengths + unit) - np.min(self.log_prior)

    @lazy
    def reach(self) -> float:
        return float(self._reaches.max())

    @property
    def single_rounding(self) -> float:
        """The mean of `rounding` in single precision, or infinity where that cannot hold the numbers."""
        fits = self.reach < 1e6 and self.sharpness < 1e20
        return (
            float(self._reaches.mean() + _LEAST_REACH) * float(np.finfo(np.float32).eps) if fits else np.inf
        )

    def rounding(self, block: slice) -> Floats:
        """(B,): how far rounding may move each row's log-probabilities."""
        return np.asarray((self._reaches[block] + _LEAST_REACH) * float(np.finfo(self.precision).eps))

    @lazy
    def gain(self) -> float:
        """What `closeness` is multiplied by. A steep response is sharpened later, keeping ties exact."""
        return self.sharpness if self.reach < _SAFE_LOGIT else 1.0

    @lazy
    def _terms(self) -> Floats:
        terms = self.gain * self.cloud.terms(self.weights, self.factors)
        if np.any(self.log_prior):
            terms[-1] += self.log_prior * (self.gain / self.sharpness)
        return terms.astype(self.precision)

    @lazy
    def _ones(self) -> Floats:
        return np.ones(len(self.weights), dtype=self.precision)

    @property
    def block_rows(self) -> int:
        return max(16, BLOCK_CELLS * 8 // np.dtype(self.precision).itemsize // len(self.weights))

    def features(self, block: slice) -> Floats:
        return self.cloud.features[block].astype(self.precision, copy=False)

    def closeness(self, block: slice) -> Floats:
        """(B, M): minus the squared distances, up to a constant for each row, times `gain`."""
        return self.features(block) @ self._terms

    def fire(self, closeness: Floats, out: Floats | None = None) -> Firing:
        """Equations 2 and 3. Overwrites `closeness`, and puts the activations in `out` if it is given."""
        if self.reach >= _SAFE_LOGIT:
            closeness -= closeness.max(axis=1, keepdims=True)
            closeness *= self.sharpness
            np.maximum(closeness, _LOWEST_LOGIT[self.precision], out=closeness)
        activations = np.exp(closeness, out=out)
        return Firing(closeness, activations, activations @ self._ones)

    @lazy
    def sums(self) -> list[Any]:
        """What `mutual_information` needs of all the rows."""
        return sum_over_blocks(
            lambda block: self.fire(self.closeness(block)).sums(), len(self.cloud), self.block_rows
        )

    @lazy
    def information(self) -> float:
        return max(0.0, float(mutual_information(self.sums[0], self.sums[1], len(self.cloud))))
