"""Selective information enhancement: retraining a map with its most informative variables in focus."""

from dataclasses import dataclass, replace

import numpy as np

from somlens.base.arrays import Floats, Ints, read_only
from somlens.base.errors import SomlensError
from somlens.base.progress import each, stage
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.firing import Response
from somlens.information.ranking import Ranking, rank
from somlens.information.retraining import descent
from somlens.maps.som import Som
from somlens.tables.prepare import listed

RETRAINED_ROWS = 10_000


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
    """Retrain on a fixed sample of the rows. A `ranking` of this map saves time; at another α, only its σ."""
    ranked = 0.0
    if ranking is None or ranking.alpha != settings.alpha:
        ranked = 0.4
        with stage("Enhancing", end=ranked):
            ranking = rank(som, settings.alpha, ranking.sigma if ranking else None)
    focus = _focus(som, settings, ranking)
    emphasis = read_only(np.where(np.isin(som.groups, focus), settings.alpha**2, settings.alpha**-2))
    states = descent(Response(som.cloud.sample(RETRAINED_ROWS), som.weights, ranking.sigma, emphasis))
    with stage("Enhancing", start=ranked):
        done = each(lambda _: next(states), range((settings.steps or 12) + 1))
    sharp = replace(som, weights=done[-1][0], emphasis=emphasis)
    return Enhancement(sharp, read_only(focus), read_only(np.array([e for _, e in done])), ranking, settings)


def _focus(som: Som, settings: EnhanceSettings, ranking: Ranking) -> Ints:
    """Picked variables override the count, and a count beyond the number of variables means all."""
    if not settings.focus:
        return ranking.order[: settings.count or ranking.suggested]
    names = [variable.name for variable in som.prepared.variables]
    if unknown := [name for name in settings.focus if name not in names]:
        raise SomlensError(f"The map has no variable “{unknown[0]}”. Its variables are: {listed(names)}.")
    return ranking.order[np.isin(ranking.order, [names.index(name) for name in settings.focus])]
