"""Bringing a study and its map into agreement, in one direction or the other."""

from dataclasses import replace
from typing import Any

from somlens.base.errors import SomlensError
from somlens.base.progress import stage
from somlens.base.words import listed
from somlens.maps.settings import MapSettings
from somlens.maps.som import Som
from somlens.study.study import Study, Trained, train_map, warmed
from somlens.tables.scaling import fit_variable
from somlens.tables.table import SCALINGS


def as_trained(study: Study) -> Study:
    """The study without the changes that its map has not seen."""
    if study.trained is None:
        return study
    enhancing = study.adopted.result.settings if study.adopted else study.enhancing
    return replace(study, table=study.plain.som.table, training=study.trained.asked, enhancing=enhancing)


def around(som: Som, study: Study | None = None) -> Study:
    """A study of a map that is already trained. The other settings are those of `study`."""
    study = study or Study(som.table)
    asked = som.settings or MapSettings(lattice=som.lattice.kind, scaling=_scaling_of(som))
    return replace(study, table=som.table, training=asked).with_map(Trained.ready(som, asked))


def updated(study: Study, *, enhanced: bool | None = None, **settings: Any) -> Study:
    """The study with these settings, trained only if it has no map or they change the map.

    `enhanced` says whether the enhanced map is to be the current one; None leaves that as it is.
    """
    enhanced = study.adopted is not None if enhanced is None else enhanced
    study = study.with_settings(**settings)
    if "focus" in settings:
        _check_focus(study.enhancing.focus, study.table.named("variable"))
    if study.trained is None or study.out_of_date:
        focus = study.enhancing.focus
        with stage(end=0.6 if enhanced else 1.0):
            study = study.with_map(train_map(study.table, study.training))
        if "focus" in settings:  # training leaves out constant columns
            _check_focus(focus, [variable.name for variable in study.som.prepared.variables])
    if not enhanced:
        return study.adopting(None) if study.adopted else study
    if study.adopted and study.adopted.result.settings == study.enhancing:
        return study
    with stage(start=0.6):
        sharp = study.enhanced.get()
        warmed(sharp.analysis)
    return study.adopting(sharp)


def _scaling_of(som: Som) -> str:
    """The scaling that gives the data of a map that was trained elsewhere."""
    table = som.table
    for variable in som.prepared.variables:
        column, cells = table.columns[variable.name], table.frame[variable.name].iloc[som.rows]
        if column.scaling is None and cells.nunique() > 1:
            return next((each for each in SCALINGS if fit_variable(column, cells, each) == variable), "none")
    return MapSettings.scaling


def _check_focus(focus: tuple[str, ...], variables: list[str]) -> None:
    if unknown := [name for name in focus if name not in variables]:
        raise SomlensError(
            f"There is no variable “{unknown[0]}” to focus on. There are: {listed(variables)}."
        )
