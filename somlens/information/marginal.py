"""How the entropy of p(j) answers to small changes."""

import numpy as np

from somlens.base.arrays import Floats
from somlens.information.firing import Response


class Marginal:
    """The sums over the rows of p(j|s)."""

    def __init__(self, sums: Floats, response: Response) -> None:
        self.sums = np.maximum(sums, float(np.finfo(response.precision).tiny) ** 0.5)
        self.logs = np.log(self.sums)
        # Changes add up to 0, so a constant can go from the logs; it would only add rounding.
        self.logs -= self.logs @ self.sums / self.sums.sum()
        self._sums, self._logs = self.sums.astype(response.precision), self.logs.astype(response.precision)

    def changes(self, added: Floats) -> Floats:
        """(2, N): what each row of `added` adds to S × Σ p(j) log p(j), in first and higher orders."""
        added = added.astype(self._sums.dtype, copy=False)
        linear = added @ self._logs
        ratios = np.divide(added, self._sums, out=added)
        ratios += 1
        np.clip(ratios, np.finfo(ratios.dtype).tiny, np.inf, out=ratios)
        curved = np.log(ratios)
        curved *= ratios
        ratios -= 1
        curved -= ratios
        return np.array([linear, curved @ self._sums], dtype=float)
