"""A study's results as tables and as a summary. Units and clusters count from 0, and rows from 1."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from somlens import __version__
from somlens.base.arrays import Floats, Ints
from somlens.base.progress import each
from somlens.clusters.stability import Stability
from somlens.information.enhancement import Enhancement
from somlens.maps.som import Som
from somlens.study import measures
from somlens.study.study import SETTINGS, Study
from somlens.study.updating import as_trained


def result_tables(study: Study) -> dict[str, pd.DataFrame]:
    """Everything but stability is computed if it is not there yet."""
    return dict(zip(TABLES, each(lambda build: build(study), TABLES.values(), "Tabulating"), strict=True))


def rows_table(study: Study, rows: ArrayLike | None = None) -> pd.DataFrame:
    """Every row of the table, or these (counted from 0, as in a selection), with what the map says of it."""
    som, table = study.som, study.som.table
    chosen = np.arange(len(table.frame)) if rows is None else np.asarray(rows, dtype=np.intp)
    places = np.full(len(table.frame), -1)
    places[som.rows] = np.arange(len(som.rows))
    places = places[chosen]
    left_out = places < 0

    def spread(values: Floats | Ints) -> Any:
        if values.dtype.kind == "f":
            return np.where(left_out, np.nan, values[places])
        return pd.arrays.IntegerArray(values[places].astype(np.int64), left_out.copy())

    found = {"unit": som.best_units, **_cluster_columns(study, "rows"), "error": som.matches.errors}
    found |= _loss_columns(study, "rows")
    reasons = np.array([None, "no values", "excluded"], dtype=object)
    reason = reasons[left_out.astype(int) + np.isin(chosen, list(table.excluded))]
    added = {"row": chosen + 1} | {name: spread(values) for name, values in found.items()}
    own = table.frame if rows is None else table.frame.iloc[chosen]
    return beside(own, added | {"left_out": pd.array(reason, dtype="str")})


def variables_table(study: Study) -> pd.DataFrame:
    """The variables that were trained on, in the table's order."""
    som, loss, sharp = study.som, study.losses, enhancement(study)
    names = variable_names(som)
    columns = [som.table.columns[name] for name in names]
    line, scaling = noise_line(study), as_trained(study).training.scaling
    noise = {} if line is None else {"noise_line": line, "above_noise": loss.net("variables") > line}
    return pd.DataFrame(
        {
            "variable": names,
            "rank": np.argsort(np.argsort(-loss.variables, kind="stable")) + 1,
            **_loss_columns(study, "variables"),
            **noise,
            "enhanced_information": sharp.scores.enhanced,
            "in_focus": np.isin(np.arange(len(names)), sharp.focus),
            "missing": [np.isnan(som.data[:, span.start]).sum() for span in som.prepared.spans],
            "transform": [column.transform for column in columns],
            "scaling": [column.scaling or scaling for column in columns],
            "weight": [column.weight for column in columns],
        }
    )


def units_table(study: Study) -> pd.DataFrame:
    som = study.som
    row, column = np.divmod(np.arange(som.lattice.size), som.lattice.columns)
    errors = np.bincount(som.best_units, som.matches.errors, som.lattice.size)
    losses = _loss_columns(study, "units")
    del losses["loss_net"]  # the same as the raw loss
    return pd.DataFrame(
        {
            "unit": np.arange(som.lattice.size),
            "map_row": row,
            "map_column": column,
            "x": som.positions[:, 0],
            "y": som.positions[:, 1],
            "hits": som.hits,
            **_cluster_columns(study, "units"),
            "u_matrix": som.u_matrix,
            "error": errors / np.where(som.hits, som.hits, np.nan),
            **losses,
        }
    )


TABLES: dict[str, Callable[[Study], pd.DataFrame]] = {
    "rows": rows_table,
    "variables": variables_table,
    "units": units_table,
    "weights": lambda study: _weights_table(study.som, study.som.original_weights),
    "scaled_weights": lambda study: _weights_table(study.som, study.som.weights),
    "profiles": lambda study: measures.profiles(study.current, study.clustering).get().copy(),
}


def summary(study: Study) -> dict[str, Any]:
    """Plain values that strict JSON can hold."""
    study = as_trained(study)
    som, loss, groups, sharp = study.som, study.losses, study.clusters.get(), enhancement(study)
    names, stable = variable_names(som), known_stability(study)
    settings = {name: study.setting(name) for kind in SETTINGS.values() for name in kind.options()}
    return {
        "somlens": __version__,
        "source": som.table.source,
        "rows": len(som.table.frame),
        "rows_used": len(som.rows),
        "variables": names,
        "notes": [*som.table.notes, *som.notes],
        "reading": _plain(asdict(som.table.detected)),
        "roles": dict(som.table.roles),
        "settings": _plain(settings),
        "training": _plain(asdict(som.settings)) if som.settings else None,
        "enhanced": study.adopted is not None,
        "shape": list(som.shape),
        "lattice": som.lattice.kind,
        "quantization_error": _finite(som.quantization_error),
        "topographic_error": som.topographic_error,
        "explained_variance": _finite(som.explained_variance),
        "empty_units": int((som.hits == 0).sum()),
        "sigma": _finite(loss.sigma),
        "epsilon": loss.epsilon,
        "information": _finite(loss.information),
        "noise_line": _finite(noise_line(study)),
        "ranking": [names[index] for index in np.argsort(-loss.variables, kind="stable")],
        "enhancement": {
            "ranking": [names[index] for index in sharp.ranking],
            "focus": [names[index] for index in sharp.focus],
            "steps": sharp.steps,
        },
        "clusters": {
            "count": groups.count,
            "suggested": groups.candidates.suggested,
            "rows": np.bincount(groups.rows, minlength=groups.count).tolist(),
            "supported": bool(groups.supported),
            "p_value": _finite(groups.gaps.p_value),
            "borders": [
                {"between": [int(a), int(b)], "gap": bool(gap)} for (a, b), gap in groups.borders.items()
            ],
            "stability": float(stable.rows.mean()) if stable else None,
        },
    }


def variable_names(som: Som) -> list[str]:
    """One for each variable, however many categories it has."""
    return [variable.name for variable in som.prepared.variables]


def noise_line(study: Study) -> float | None:
    """In net nats. An enhanced map has none, because no shuffled column was ever in its focus."""
    return None if study.adopted else measures.noise(study.plain).get().line(study.sigma, study.loss.epsilon)


def enhancement(study: Study) -> Enhancement:
    return (study.adopted or study.enhanced.get()).result


def known_stability(study: Study) -> Stability | None:
    return measures.stability(study.current, study.clustering).peek()


def beside(own: pd.DataFrame, added: Mapping[str, Any]) -> pd.DataFrame:
    """The user's columns, then ours. Scripts rely on our names, so a namesake becomes “unit (input)”."""
    taken, renamed = {*own.columns, *added}, {}
    for name in (name for name in added if name in own.columns):
        free = name
        while free in taken:
            free += " (input)"
        renamed[name] = free
    return pd.concat([own.rename(columns=renamed).reset_index(drop=True), pd.DataFrame(added)], axis=1)


def _weights_table(som: Som, weights: Floats) -> pd.DataFrame:
    frame = beside(pd.DataFrame(weights, columns=som.variable_names), {"unit": np.arange(len(weights))})
    return frame.iloc[:, np.roll(np.arange(frame.shape[1]), 1)]


def _loss_columns(study: Study, kind: str) -> dict[str, Floats]:
    loss = study.losses
    return {"loss": loss.raw(kind), "loss_net": loss.net(kind), "loss_share": loss.share(kind)}


def _cluster_columns(study: Study, kind: str) -> dict[str, Any]:
    found = {"cluster": study.clusters.get(), "stability": known_stability(study)}
    return {name: getattr(result, kind) for name, result in found.items() if result}


def _plain(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, tuple) else value for name, value in settings.items()}


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
