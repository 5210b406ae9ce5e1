"""Refocusing one variable without an exponential for each row and unit.

It adds d = y·v + b to a logit, where y belongs to the row, and v and b to the unit. The power series of
exp(y·v) keeps rows and units apart, so the sums over either are matrix products, for all variables at once.
It is summed until its terms are lost in rounding.
"""

import math
from dataclasses import dataclass

import numpy as np

from somlens.base.arrays import Bools, Floats, Ints, log1p
from somlens.information.firing import Firing, Response

# Beyond this |d|, the terms cancel too much, and are so many that the exponentials are as quick.
_LARGEST_CHANGE = 3.0


@dataclass(frozen=True, eq=False)
class Series:
    """For T components and M units."""

    columns: Ints  # (T,): of the cloud's features
    presence_columns: Ints  # (T,)
    middles: Floats  # (T,): of the weights, from which x and w are measured to keep y small
    slopes: Floats  # (T,): y for each step of x
    v: Floats  # (T, M): from −1 to 1
    b: Floats  # (T, M)
    expm1_b: Floats  # (T, M)
    largest_b: Floats  # (T,): of |b|

    @classmethod
    def of(cls, response: Response, columns: Ints, change: float) -> "Series":
        inward = response.pairing.inward.T[columns]
        middles, halves = (inward.max(axis=1) + inward.min(axis=1)) / 2, np.ptp(inward, axis=1) / 2
        v = (inward - middles[:, None]) / np.where(halves > 0, halves, 1.0)[:, None]
        gain = change * response.sharpness
        # A variable that is clipped here is not gentle, and so is never used.
        b = np.clip(-gain * halves**2, -2 * _LARGEST_CHANGE, 2 * _LARGEST_CHANGE)[:, None] * v**2
        v, b, expm1_b = (each.astype(response.precision) for each in (v, b, np.expm1(b)))
        presence_columns = response.cloud.presence_columns[columns]
        return cls(columns, presence_columns, middles, 2 * gain * halves, v, b, expm1_b, abs(b).max(axis=1))

    def rows(self, features: Floats) -> tuple[Floats, Floats, Bools]:
        """(T, B) y and presence of a block of rows, and (T,) which components change gently enough."""
        present = features.T[self.presence_columns]
        y = (features.T[self.columns] - self.middles[:, None]) * self.slopes[:, None] * present
        return y, present, abs(y).max(axis=1) + self.largest_b <= _LARGEST_CHANGE

    def changes(
        self, chosen: Ints, y: Floats, present: Floats, firing: Firing
    ) -> tuple[Floats, Floats, Floats]:
        """What refocusing each chosen component adds to `Firing.sums`, and (T, B) the size of the terms."""
        v, b, expm1_b = self.v[chosen], self.b[chosen], self.expm1_b[chosen]
        y = y.astype(v.dtype)
        lengths = abs(y)
        count = _count_of_terms(lengths) + 1  # only `linear` needs the last
        # exp(d) − 1 is the sum over k of of_rows[k] × of_units[k]. Without the 1, it keeps more digits.
        of_rows, of_units = _powers(present, y, count), _powers(expm1_b + 1, v, count)
        of_units /= np.array([math.factorial(k) for k in range(count)], v.dtype)[:, None, None]
        of_units[0] = expm1_b

        before = firing.centred[0]
        over_units = of_units[:-1].reshape(-1, v.shape[1]) @ firing.centred.reshape(-1, v.shape[1]).T
        # Each row's total grows by `growth`.
        growth, tilt = np.einsum("ktcb,ktb->ctb", over_units.reshape(count - 1, len(v), 2, -1), of_rows[:-1])
        shrink = 1 / (1 + growth)
        negentropies = (tilt * shrink - log1p(growth)).sum(axis=1, dtype=float)
        of_rows[1:] *= shrink
        of_rows[0] = growth * shrink  # or 1 − shrink, but with all its digits
        sums = (of_rows.reshape(-1, y.shape[1]) @ before).reshape(of_units.shape)
        lost = sums[0].copy()
        sums[0] = (present[:1] if present.all() else present) @ before - lost
        of_units *= sums
        # `linear` is Σ p·y·v after the change, since y·v times each term is k times the next.
        ones_and_ks = np.array([[1] * count, range(count)], v.dtype)
        gained, linear = (ones_and_ks @ of_units.reshape(count, -1)).reshape(2, *v.shape)
        negentropies += (linear + b * (sums[0] + gained)).sum(axis=1, dtype=float)
        sizes = (np.exp(lengths + self.largest_b[chosen, None]) - 1) * shrink
        return negentropies, gained - lost, sizes


def _count_of_terms(lengths: Floats) -> int:
    """The first k at which the mean of |y|ᵏ / k! is lost in the rounding of |y|, for every component."""
    fourth = np.square(np.square(lengths, dtype=float))
    typical, largest = np.vecdot(fourth, fourth).max() / lengths.shape[1], fourth.max() ** 0.25
    typical **= 1 / 8
    # What is left out has one sign, so it must be well below rounding, which mostly cancels.
    negligible = max(float(np.finfo(lengths.dtype).eps) * lengths.mean(axis=1).max() / 5, 1e-15)
    term, count = typical, 1
    while term > negligible or count < 2:
        count += 1
        term *= (typical if count <= 8 else largest) / count
    return count


def _powers(first: Floats, ratio: Floats, count: int) -> Floats:
    """`first` × `ratio`ᵏ, doubling at each step: threads queue for the interpreter after every call."""
    powers = np.empty((count, *ratio.shape), ratio.dtype)
    powers[0], done = first, 1
    while done < count:
        np.multiply(powers[: min(done, count - done)], ratio, out=powers[done : 2 * done])
        ratio, done = ratio * ratio, 2 * done
    return powers
