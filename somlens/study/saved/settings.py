"""The settings that a file holds. To save a new one, add its name here: older files get its default."""

from dataclasses import replace
from typing import TypeVar

from somlens.base.options import Settings
from somlens.clusters.settings import ClusterSettings
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.settings import LossSettings
from somlens.maps.settings import MapSettings
from somlens.study.saved.record import Document, Record
from somlens.study.style import Style
from somlens.tables.read_settings import ReadSettings
from somlens.tables.table import Column

S = TypeVar("S", bound=Settings)

KEYS: dict[type[Settings], tuple[str, ...]] = {
    ReadSettings: ("encoding", "separator", "decimal", "header", "missing", "sheet", "detection_limit"),
    Column: ("role", "transform", "scaling", "weight"),
    MapSettings: (
        *("shape", "lattice", "scaling", "method", "start", "epochs"),
        *("radius", "final_radius", "learning_rate", "seed"),
    ),
    LossSettings: ("sigma", "epsilon", "reading"),
    EnhanceSettings: ("alpha", "count", "focus", "steps"),
    ClusterSettings: ("algorithm", "clusters", "resamples"),
    Style: ("palette", "labels", "order", "hits", "borders", "shared_joint_scale", "sweep"),
}


def settings_document(settings: Settings) -> Document:
    return {key: getattr(settings, key) for key in KEYS[type(settings)]}


def settings_in(record: Record, kind: type[S]) -> S:
    with record.blaming("settings"):
        return kind(**{key: record.values[key] for key in KEYS[kind] if key in record.values})


def style_document(style: Style) -> Document:
    limits = [{"panel": panel, "low": low, "high": high} for panel, low, high in style.limits]
    return {**settings_document(style), "limits": limits}


def style_in(record: Record) -> Style:
    limits = [
        (it.value("panel", str), it.number("low"), it.number("high")) for it in record.records("limits")
    ]
    return replace(settings_in(record, Style), limits=tuple(limits))
