"""Everything that the user has chosen and made, as one immutable value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from somlens.base.errors import SomlensError
from somlens.base.options import Settings
from somlens.base.progress import stage
from somlens.clusters.grouping import Clusters
from somlens.clusters.settings import ClusterSettings
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.loss import InformationLoss
from somlens.information.settings import LossSettings
from somlens.maps.settings import MapSettings
from somlens.maps.som import Som
from somlens.maps.training import Observer, train_table
from somlens.study import measures
from somlens.study.analysis import Analysis, Task
from somlens.study.measures import Enhanced
from somlens.study.quality import CurveRecorder, training_curve
from somlens.study.selection import Selection
from somlens.study.style import Style
from somlens.tables.table import Table

# The fields of a study that hold settings. No two of these declare an option of the same name.
SETTINGS: dict[str, type[Settings]] = {
    "training": MapSettings,
    "loss": LossSettings,
    "enhancing": EnhanceSettings,
    "clustering": ClusterSettings,
    "style": Style,
}
_MOST_NAMED_ROWS = 300


@dataclass(frozen=True, eq=False)
class Trained:
    analysis: Analysis
    asked: MapSettings  # with the automatic choices still open

    @classmethod
    def ready(cls, som: Som, asked: MapSettings) -> "Trained":
        return cls(warmed(Analysis(som)), asked)


def warmed(analysis: Analysis) -> Analysis:
    """Compute what every page needs, so that planning one never has to."""
    with stage("Matching rows", end=0.2):
        _ = analysis.som.row_units, analysis.som.hits, analysis.som.topographic_error
    with stage("Choosing σ", 0.2, 0.9):
        _ = analysis.network.default_sigma
    with stage("Ordering variables", start=0.9):
        _ = analysis.network.least_reliable_sigma
        measures.variable_order(analysis, "importance").get()
    return analysis


def train_map(table: Table, settings: MapSettings, observe: Observer | None = None) -> Trained:
    recorder = CurveRecorder()

    def watch(som: Som, done: float) -> None:
        recorder(som, done)
        if observe:
            observe(som, done)

    with stage(end=0.65):
        som = train_table(table, settings, watch)
    with stage(start=0.65):
        trained = Trained.ready(som, settings)
    training_curve(trained.analysis).put(np.array(recorder.points))
    return trained


@dataclass(frozen=True, eq=False)
class Study:
    table: Table  # as it is being prepared; the map holds the one that it was trained on
    training: MapSettings = field(default_factory=MapSettings)
    loss: LossSettings = field(default_factory=LossSettings)
    enhancing: EnhanceSettings = field(default_factory=EnhanceSettings)
    clustering: ClusterSettings = field(default_factory=ClusterSettings)
    style: Style = field(default_factory=Style)
    trained: Trained | None = None
    adopted: Enhanced | None = None  # an enhanced map that the views show in place of the plain one
    selection: Selection = field(default_factory=Selection)
    selections: tuple[Selection, ...] = ()  # those that were given names
    layout: Mapping[str, Any] = field(default_factory=dict)  # the window's state: small, and fit for JSON

    def with_settings(self, **values: Any) -> "Study":
        """A study with any of its settings changed, by their own names."""
        groups = {}
        for group, kind in SETTINGS.items():
            if changes := {name: values.pop(name) for name in kind.options() if name in values}:
                groups[group] = replace(getattr(self, group), **changes)
        if values:
            raise SomlensError(
                f"There is no setting “{next(iter(values))}”. How a table is read and prepared is set by "
                "read_table, with_columns and excluding."
            )
        study = replace(self, **groups)
        if study.style.labels not in (None, *self.table.columns):
            raise SomlensError(f"There is no column “{study.style.labels}” to take labels from.")
        return study

    def setting(self, name: str) -> Any:
        return next(
            getattr(getattr(self, group), name) for group in SETTINGS if name in SETTINGS[group].options()
        )

    def with_map(self, trained: Trained) -> "Study":
        """What belonged to the last map goes; selected rows stay selected."""
        names = {variable.name for variable in trained.analysis.som.prepared.variables}
        enhancing = replace(self.enhancing, focus=tuple(n for n in self.enhancing.focus if n in names))
        selection = Selection(self.selection.rows)
        return replace(self, trained=trained, adopted=None, enhancing=enhancing, selection=selection)

    def with_reread(self, table: Table, as_read: Table | None) -> "Study":
        """The same file, read another way. `as_read` is the last reading, before the user's own changes.

        Those changes carry over to columns of the same name and kind. Choices of rows carry over, and the
        map stays as an out-of-date one, only if the rows are the same.
        """
        old, columns = self.table, dict(table.columns)
        for name in columns.keys() & old.columns.keys() & (as_read.columns.keys() if as_read else set()):
            if as_read and old.is_numeric(name) == table.is_numeric(name):
                mine, found = vars(old.columns[name]), vars(as_read.columns[name])
                columns[name] = replace(columns[name], **{k: v for k, v in mine.items() if v != found[k]})
        style = self.style if self.style.labels in columns else replace(self.style, labels=None)
        if len(table.frame) == len(old.frame) and table.detected.sheet == old.detected.sheet:
            return replace(self, table=replace(table, columns=columns, excluded=old.excluded), style=style)
        return Study(
            replace(table, columns=columns), self.training, self.loss, clustering=self.clustering, style=style
        )

    def adopting(self, enhanced: Enhanced | None) -> "Study":
        """The views show this enhanced map, which must have been `warmed`, or with None the plain one."""
        return replace(self, adopted=enhanced, selection=Selection(self.selection.rows))

    @property
    def plain(self) -> Analysis:
        if self.trained is None:
            raise SomlensError("There is no map yet. Train one first.")
        return self.trained.analysis

    @property
    def current(self) -> Analysis:
        return self.adopted.analysis if self.adopted else self.plain

    @property
    def som(self) -> Som:
        return self.current.som

    @property
    def out_of_date(self) -> bool:
        """Whether the table or the map's settings have changed since training."""
        if self.trained is None:
            return False
        old, new = self.plain.som.table, self.table
        same_table = old is new or (
            old.frame is new.frame and old.columns == new.columns and old.excluded == new.excluded
        )
        return not same_table or self.trained.asked != self.training

    @property
    def sigma(self) -> float:
        return self.loss.sigma or self.current.network.default_sigma

    @property
    def losses(self) -> InformationLoss:
        return measures.losses(self.current, self.sigma, self.loss.epsilon).get()

    @property
    def clusters(self) -> Task[Clusters]:
        return measures.clusters(self.current, self.clustering)

    @property
    def enhanced(self) -> Task[Enhanced]:
        return measures.enhanced(self.plain, self.enhancing)

    @property
    def label_column(self) -> str | None:
        """Names where a map has room for them, and otherwise classes."""
        table = self.som.table
        roles = ("name", "class") if len(table.frame) <= _MOST_NAMED_ROWS else ("class", "name")
        if self.style.labels in table.columns:
            return self.style.labels
        return next((name for role in roles for name in table.named(role)), None)

    @property
    def class_column(self) -> str | None:
        table, chosen = self.som.table, self.style.labels
        if chosen and chosen in table.columns and table.columns[chosen].role != "name":
            return chosen
        return next(iter(table.named("class")), None)
