"""The one routine for firing probabilities and information (equations 2–5). Losses are its callers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from somlens.base.arrays import Floats
from somlens.base.blocks import sum_over_blocks
from somlens.base.lazy import lazy
from somlens.information.pairing import Pairing
from somlens.maps.cloud import Cloud, Precision

# Logits within this of 0 can be exponentiated as they are.
_SAFE_LOGIT = {np.float32: 25.0, np.float64: 150.0}
_STEEP_REACH = 1e3
_NEGLIGIBLE = 1e-18  # a probability whose square is no denormal, even in single precision
# Sums and exponentials round too, however small the logits are.
_LEAST_REACH = 2.0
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

    def probabilities(self, times: float = 1.0, out: Floats | None = None) -> Floats:
        return np.asarray(np.multiply(self.activations, (times / self.totals)[:, None], out=out))

    def deviations(self, out: Floats) -> Floats:
        """log p − Σ p log p."""
        means = np.vecdot(self.activations, self.logits) / self.totals
        return np.asarray(np.subtract(self.logits, means[:, None], out=out))

    @lazy
    def centred(self) -> Floats:
        """(2, B, M): p, and p × `deviations`."""
        both = np.empty((2, *self.logits.shape), self.logits.dtype)
        np.multiply(self.probabilities(out=both[0]), self.deviations(both[1]), out=both[1])
        return both

    def negentropies(self) -> Floats:
        """(B,): Σ p log p of each row, in double precision."""
        totals = self.totals.astype(float, copy=False)
        return np.asarray(np.vecdot(self.activations, self.logits) / totals - np.log(totals))

    def sums(self) -> tuple[float, Floats]:
        """What `mutual_information` needs of this block."""
        return float(self.negentropies().sum()), ((1 / self.totals) @ self.activations).astype(float)


@dataclass(frozen=True, eq=False)
class Response:
    """The units' Gaussian response, of width σ, to the rows of a cloud.

    `factors` multiply each component's part of the squared distance; a deletion is a choice of factors.
    """

    pairing: Pairing
    sigma: float
    factors: Floats | float = 1.0
    precision: Precision = np.float64
    products: Precision = np.float64  # of `product`
    log_prior: Floats | None = None  # (M,), none above 0: added to each unit's logits
    highest_factor: float = 0.0  # that a caller will raise any of `factors` to

    @property
    def cloud(self) -> Cloud:
        return self.pairing.cloud

    @property
    def weights(self) -> Floats:
        return self.pairing.weights

    @lazy
    def sharpness(self) -> float:
        """1 / 2σ², in the cloud's steps."""
        return min(self.cloud.scale / self.sigma, 1e145) ** 2 / 2

    @lazy
    def _steepest(self) -> float:
        return self.sharpness * max(float(np.max(self.factors)), self.highest_factor)

    @lazy
    def reach(self) -> float:
        """No logit, nor any sum on the way to one, is further from 0 than this."""
        prior = 0.0 if self.log_prior is None else float(self.log_prior.min())
        return self._steepest * self.pairing.largest_extent - prior

    @property
    def single_rounding(self) -> float:
        """The mean of `rounding` in single precision, or infinity where that cannot hold the numbers."""
        if not (self.reach < 1e6 and self.sharpness < 1e20):
            return np.inf
        return (self._steepest * self.pairing.mean_extent + _LEAST_REACH) * float(np.finfo(np.float32).eps)

    def product(self, left: Floats, right: Floats) -> Floats:
        if self.products != self.precision and self.reach >= _SAFE_LOGIT[self.products]:
            left, right = left + _NEGLIGIBLE, right + _NEGLIGIBLE
        return left.astype(self.products, copy=False) @ right.astype(self.products, copy=False)

    def rounding(self, block: slice) -> Floats:
        """(B,): how far rounding may move each row's log-probabilities."""
        with np.errstate(over="ignore"):
            reaches = self._steepest * self.pairing.extents[block]
        return np.asarray((reaches + _LEAST_REACH) * float(np.finfo(self.precision).eps))

    @lazy
    def gain(self) -> float:
        """What `closeness` is multiplied by. A steep response is sharpened later, keeping ties exact."""
        return self.sharpness if self.reach < _STEEP_REACH else 1.0

    @lazy
    def _terms(self) -> Floats:
        terms = self.gain * self.cloud.terms(self.weights, self.factors)
        if self.log_prior is not None:
            terms[-1] += self.log_prior * (self.gain / self.sharpness)
        return terms.astype(self.precision)

    @lazy
    def _ones(self) -> Floats:
        return np.ones(len(self.weights), dtype=self.precision)

    def features(self, block: slice) -> Floats:
        return self.cloud.features[block].astype(self.precision, copy=False)

    def closeness(self, block: slice) -> Floats:
        """(B, M): minus the squared distances, up to a constant for each row, times `gain`."""
        return self.features(block) @ self._terms

    def fire(self, closeness: Floats, out: Floats | None = None) -> Firing:
        """Equations 2 and 3. Overwrites `closeness`, and puts the activations in `out` if it is given."""
        steep, safe = self.reach >= _STEEP_REACH, _SAFE_LOGIT[self.precision]
        if steep or (self.reach >= safe and (closeness.min() <= -safe or closeness.max() >= safe)):
            closeness -= closeness.max(axis=1, keepdims=True)
            if steep:
                closeness *= self.sharpness
            np.clip(closeness, _LOWEST_LOGIT[self.precision], 0, out=closeness)
        activations = np.exp(closeness, out=out)
        return Firing(closeness, activations, activations @ self._ones)

    @lazy
    def sums(self) -> list[Any]:
        """What `mutual_information` needs of all the rows."""
        return sum_over_blocks(
            lambda block: self.fire(self.closeness(block)).sums(), len(self.cloud), self.pairing.block_rows
        )

    @lazy
    def information(self) -> float:
        return max(0.0, float(mutual_information(self.sums[0], self.sums[1], len(self.cloud))))
