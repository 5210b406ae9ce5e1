"""Which panels each tab has. A slot that is added here appears on screen and in exports."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from somlens.base.errors import SomlensError
from somlens.base.progress import each
from somlens.panels import clusters, enhancement, labels, losses, maps, profiles, quality, selection, sweep
from somlens.panels.charts import MOST_BARS
from somlens.panels.losses import At
from somlens.panels.page import Page, Section, Slot
from somlens.panels.plan import Plan
from somlens.study import measures
from somlens.study.analysis import Analysis, Task
from somlens.study.findings import gap_verdict
from somlens.study.study import Study

TALL, MEDIUM, SHORT = 20.0, 16.5, 13.5  # heights of panels, in ems
_FEW_VARIABLES, _OVERVIEW_VARIABLES = 4, 16
_SWEEP_BARS = 10
_STRIP_STEPS = 6
_ENHANCED_PLANES = 4


def overview(study: Study) -> Page:
    plan, at = Plan(study), At.of(study)
    pairs, total = plan.variable_pairs(_OVERVIEW_VARIABLES), len(study.som.prepared.variables)
    noise = plan.want(measures.noise(study.plain)) if study.adopted is None else None
    top = [
        plan.map("u-matrix", "U-matrix", maps.u_matrix),
        plan.map("full-u-matrix", "Full U-matrix", maps.full_u_matrix),
        plan.map("labels", "Labels", labels.labels, study.label_column),
        plan.map("unit-loss", "Unit loss", losses.unit_loss, at, lane="losses"),
        plan.chart(
            "variable-loss", "Variable loss", 23, losses.variable_loss, at, noise, MOST_BARS, lane="losses"
        ),
        plan.chart(
            "row-loss", "Row loss", 18, losses.row_loss, at, study.class_column, MOST_BARS, lane="losses"
        ),
    ]
    if total <= _FEW_VARIABLES:
        return plan.page([Section.of("", top, TALL), _side_by_side(study, pairs)], verdict=True)
    heading = f"{_planes_heading(study)}, each over its joint loss map"
    if len(pairs) < total:
        heading += f" (the first {len(pairs)} of {total:,})"
    return plan.page([Section.of("", top, TALL), Section(heading, pairs, SHORT)], verdict=True)


def variables(study: Study) -> Page:
    plan, table = Plan(study), study.som.table
    passive = [
        plan.map(
            f"plane:{name}",
            name,
            maps.passive_plane if table.is_numeric(name) else labels.passive_classes,
            name,
        )
        for name in table.named("passive", "class")
    ]
    sections = [_side_by_side(study, plan.variable_pairs()), Section.of("Not trained on", passive, MEDIUM)]
    return plan.page(sections, fills_screen=len(study.som.prepared.variables) <= _FEW_VARIABLES)


def _planes_heading(study: Study) -> str:
    sampled = study.style.order == "importance" and len(study.som.rows) > measures.ORDERING_ROWS
    return f"Component planes by {study.style.order}{' in a sample of rows' * sampled}"


def _side_by_side(study: Study, pairs: list[list[Slot]]) -> Section:
    heading = f"{_planes_heading(study)}, each beside its joint loss map"
    return Section.of(heading, [slot for pair in pairs for slot in pair], MEDIUM, per_line=2)


def sweeps(study: Study) -> Page:
    plan, at, swept = Plan(study), At.of(study), study.style.sweep
    default = study.current.network.default_sigma
    noise = plan.want(measures.noise(study.plain)) if study.adopted is None else None
    columns = []
    for index, value in enumerate(measures.SWEEP_STEPS[swept], start=1):
        here = replace(at, sigma=value * default) if swept == "sigma" else replace(at, epsilon=value)
        kinds = [("variable", losses.variable_loss, noise), ("row", losses.row_loss, study.class_column)]
        unit = plan.map(f"sweep-unit-{index}", "Unit loss", sweep.step, losses.unit_loss, here, lane="sweep")
        charts = [
            plan.chart(
                f"sweep-{kind}-{index}",
                f"{kind.title()} loss",
                13,
                sweep.step,
                build,
                here,
                more,
                _SWEEP_BARS,
                lane="sweep",
            )
            for kind, build, more in kinds
        ]
        columns.append([replace(unit, width=13), *charts])
    ranks = plan.chart("ranks", "Rank against σ", 26, sweep.ranks, default, at.epsilon, lane="sweep")
    return plan.page([Section("", [*columns, [ranks]], 17)])


def enhance(study: Study) -> Page:
    plan, settings, column = Plan(study, study.plain), study.enhancing, study.label_column
    count, lane = len(study.plain.som.prepared.variables), "enhancing"
    sharp = enhancement.on_enhanced
    top = [
        plan.map("plain-u-matrix", "Plain U-matrix", maps.u_matrix),
        plan.map("enhanced-u-matrix", "Enhanced U-matrix", sharp, settings, maps.u_matrix, lane=lane),
        plan.map("plain-labels", "Plain labels", labels.labels, column),
        plan.map("enhanced-labels", "Enhanced labels", sharp, settings, labels.labels, column, lane=lane),
        plan.chart(
            "enhanced-information",
            "Enhanced information",
            23,
            enhancement.enhanced_information,
            settings,
            lane=lane,
        ),
        plan.chart(
            "relative-information",
            "Relative information",
            16,
            enhancement.relative_information,
            settings,
            lane=lane,
        ),
    ]
    strip = [
        plan.map(
            f"strip-{n}",
            f"n = {n}",
            enhancement.strip_step,
            replace(settings, count=n, focus=()),
            lane="strip",
        )
        for n in range(1, min(count, _STRIP_STEPS) + 1)
    ]
    strip.append(plan.chart("free-energy", "Free energy", 14, enhancement.free_energy, settings, lane=lane))
    planes = [
        plan.map(
            f"{kind}-plane-{place + 1}",
            f"Plane {place + 1}, {kind}",
            enhancement.ranked_plane,
            settings,
            place,
            kind == "enhanced",
            lane=lane,
        )
        for place in range(min(count, _ENHANCED_PLANES))
        for kind in ("plain", "enhanced")
    ]
    sections = [
        Section.of("", top, TALL),
        Section.of("", planes, SHORT, per_line=2),
        Section.of("", strip, SHORT),
    ]
    return plan.page(sections, verdict=True)


def cluster_page(study: Study) -> Page:
    plan, settings, lane = Plan(study), study.clustering, "clusters"
    top = [
        plan.map("clusters", "Clusters", clusters.cluster_map, settings, lane=lane),
        plan.map("cluster-u-matrix", "U-matrix", clusters.bordered_u_matrix, settings, lane=lane),
        plan.map("stability", "Stability", clusters.stability, settings, lane="stability"),
        plan.chart(
            "silhouette", "Silhouette", 16, clusters.index_by_count, settings, "silhouette", lane=lane
        ),
        plan.chart(
            "davies-bouldin",
            "Davies-Bouldin",
            16,
            clusters.index_by_count,
            settings,
            "davies_bouldin",
            lane=lane,
        ),
        plan.chart("dendrogram", "Dendrogram", 18, clusters.dendrogram, settings, lane=lane),
    ]
    small = [
        Slot(
            "cluster-summary", "What sets each apart", profiles.summary, plan.analysis, (settings,), lane, 36
        )
    ]
    if column := study.class_column:
        small.append(
            plan.chart("cross-table", "Classes", 36, profiles.classes_table, settings, column, lane=lane)
        )
    large = plan.chart("profiles", "Profiles", 58, profiles.profile_table, settings, lane=lane)
    page = plan.page(
        [Section.of("", top, TALL), Section("", [small, [large]], 26 / len(small))], verdict=True
    )
    gaps = measures.gaps(study.plain).peek()
    return replace(page, notice=gap_verdict(gaps), reassuring=gaps.supported) if gaps else page


def quality_page(study: Study) -> Page:
    plan, plain = Plan(study), Plan(study, study.plain)
    top = [
        Slot("quality", "Quality", quality.figures, plan.analysis, width=40),
        plan.map("hits", "Hits", quality.hits),
        plan.map("error-map", "Error map", quality.errors),
        plan.chart("worst-rows", "Worst-fitting rows", 22, quality.worst_rows),
    ]
    curves = [
        plain.chart("training-curve", "Training curve", 23, quality.training_curve, lane="sizes"),
        plain.chart("size-fit", "Fit by map size", 23, quality.by_size, "quantization error", lane="sizes"),
        plain.chart(
            "size-order", "Order by map size", 23, quality.by_size, "topographic error", lane="sizes"
        ),
    ]
    return plan.page([Section.of("", top, TALL), Section.of("", curves, 17)])


PAGES: dict[str, Callable[[Study], Page]] = {
    "overview": overview,
    "variables": variables,
    "sweep": sweeps,
    "enhance": enhance,
    "clusters": cluster_page,
    "quality": quality_page,
}


def selection_page(study: Study) -> Page:
    slot = Plan(study, study.current).chart(
        "selection",
        "Selection against the rest",
        10,
        selection.differences,
        study.selection,
        lane="selection",
    )
    return Page([Section.of("", [slot], 12)])


def forming_page(analysis: Analysis, study: Study) -> Page:
    """What can be shown of a map in training, without looking at its rows. The keys are the Overview's."""
    plan, shown = (
        Plan(replace(study, style=replace(study.style, hits=False)), analysis),
        analysis.som.prepared.variables[:7],
    )
    top = [
        plan.map("u-matrix", "U-matrix", maps.u_matrix),
        plan.map("full-u-matrix", "Full U-matrix", maps.full_u_matrix),
    ]
    planes = [plan.map(f"plane:{each.name}", each.name, maps.plane, at) for at, each in enumerate(shown)]
    return Page([Section.of("", top, TALL), Section.of("Component planes", planes, TALL)])


def finished(study: Study, name: str) -> Page:
    """A page with all its slow results in place."""
    if name not in PAGES:
        raise SomlensError(f"There is no tab “{name}”. The tabs are: {', '.join(PAGES)}.")
    each(Task.get, PAGES[name](study).wants)
    return PAGES[name](study)


def all_slots(study: Study) -> dict[str, tuple[str, Slot]]:
    """Every panel by its key, with the first tab that has it."""
    found: dict[str, tuple[str, Slot]] = {}
    for name, page in {**PAGES, "selection": selection_page}.items():
        found |= {key: (name, slot) for key, slot in page(study).slots.items() if key not in found}
    return found


def chosen(study: Study, keys: Iterable[str]) -> Page:
    """A finished page of these panels, in this order."""
    keys, known = list(dict.fromkeys(keys)), all_slots(study)
    if not keys:
        raise SomlensError("Choose at least one panel.")
    if unknown := [key for key in keys if key not in known]:
        some = ", ".join(list(known)[:10])
        raise SomlensError(f"There is no panel “{unknown[0]}”. The panels include: {some}.")
    each(lambda name: finished(study, name), {known[key][0] for key in keys} & PAGES.keys())
    known = all_slots(study)
    return Page([Section.of("", [known[key][1] for key in keys], TALL)])
