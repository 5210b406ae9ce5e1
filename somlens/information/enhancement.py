"""Selective information enhancement: retraining a map with its most informative variables in focus."""

from dataclasses import dataclass

import numpy as np

from somlens.base.arrays import Floats, Ints, read_only
from somlens.base.errors import SomlensError
from somlens.base.progress import stage
from somlens.base.words import listed
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.ranking import Ranking, rank
from somlens.information.retraining import retrain
from somlens.maps.som import Som


@dataclass(frozen=True, eq=False)
class Enhancement:
    som: Som  # retrained; its best units are the nearest with the focus applied
    focus: Ints  # the variables in focus, best first
    free_energy: Floats  # (steps + 1,): before the first step, and after each
    scores: Ranking
    settings: EnhanceSettings  # as asked for

    @property
    def ranking(self) -> Ints:
        """(V,): all variables, best first."""
        return self.scores.order

    @property
    def steps(self) -> int:
        return len(self.free_energy) - 1


def enhance(som: Som, settings: EnhanceSettings, ranking: Ranking | None = None) -> Enhancement:
    """A `ranking` of this map, at any α, saves most of the time and does not change the result."""
    ranked = 0.0
    if ranking is None or ranking.alpha != settings.alpha:
        ranked = 0.3 if ranking else 0.8
        with stage("Enhancing", end=ranked):
            ranking = rank(som, settings.alpha, ranking)
    focus = read_only(_focus(som, settings, ranking))
    with stage("Enhancing", start=ranked):
        retrained = retrain(som, focus, settings.alpha, ranking.sigma, settings.steps)
    return Enhancement(retrained.som, focus, retrained.free_energy, ranking, settings)


def _focus(som: Som, settings: EnhanceSettings, ranking: Ranking) -> Ints:
    """Picked variables override the count, and a count beyond the number of variables means all."""
    if not settings.focus:
        return ranking.order[: settings.count or ranking.suggested]
    names = [variable.name for variable in som.prepared.variables]
    if unknown := [name for name in settings.focus if name not in names]:
        raise SomlensError(f"The map has no variable “{unknown[0]}”. Its variables are: {listed(names)}.")
    return ranking.order[np.isin(ranking.order, [names.index(name) for name in settings.focus])]
