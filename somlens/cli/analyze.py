"""`somlens analyze`: a whole study, written to a folder."""

import json
from argparse import ArgumentParser, BooleanOptionalAction
from dataclasses import replace
from pathlib import Path

from somlens.base.errors import SomlensError
from somlens.base.files import replacing
from somlens.base.progress import each
from somlens.base.words import listed
from somlens.cli.console import QUIET_HELP, Console, check_targets, is_same_file, open_source
from somlens.figures.gallery import Gallery, View
from somlens.figures.settings import FORMATS, FigureSettings
from somlens.maps.interchange import read_cod, write_cod
from somlens.maps.settings import MapSettings
from somlens.panels.pages import PAGES
from somlens.report.numbers import panel_numbers
from somlens.report.page import save_report
from somlens.study import findings, flags, measures, results
from somlens.study.saved import SUFFIX, is_study, save_study
from somlens.study.study import SETTINGS, Study
from somlens.study.updating import around, updated
from somlens.study.workbook import check_sheet_size
from somlens.study.writing import make_folder, save_table, save_tables
from somlens.tables.read_settings import ReadSettings

_STUDY = f"study{SUFFIX}"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="A table or a saved study.")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="The folder to write into.")
    parser.add_argument("--xlsx", action="store_true", help="Also write all tables to results.xlsx.")
    parser.add_argument("--numbers", action="store_true", help="Also write the numbers behind every panel.")
    parser.add_argument("--cod", action="store_true", help="Also write the map as a SOM_PAK file, map.cod.")
    parser.add_argument("--quiet", action="store_true", help=QUIET_HELP)
    flags.add_settings(parser, "reading", ReadSettings)
    flags.add_columns(parser)
    groups = {name: flags.add_settings(parser, flags.TITLES[name], kind) for name, kind in SETTINGS.items()}
    groups["training"].add_argument(
        "--map", type=Path, metavar="COD", help="Use this SOM_PAK map in place of training one."
    )
    groups["enhancing"].add_argument(
        "--enhanced", action=BooleanOptionalAction, help="Use the enhanced map for all views and tables."
    )
    flags.add_limits(groups["style"])
    figures = flags.add_settings(parser, "figures", FigureSettings)
    many = {"nargs": "+", "action": "extend"}
    figures.add_argument(
        "--tabs", choices=PAGES, help="Tabs to write as figures, besides the overview.", **many
    )
    figures.add_argument("--panels", metavar="PANEL", help="Panels to write as one more figure.", **many)
    figures.add_argument("--formats", choices=FORMATS, help="Of the figures. Default: png svg pdf.", **many)


def run(values: flags.Values) -> None:
    console, out = Console(values["quiet"]), values["out"]
    figure_settings = FigureSettings(**flags.read_settings(values, FigureSettings))
    settings, limits = flags.read_settings(values, *SETTINGS.values()), flags.read_limits(values)
    figures: dict[str, View] = {tab: tab for tab in ("overview", *values.get("tabs", ()))}
    if "panels" in values:
        figures["figure"] = tuple(values["panels"])
    formats = dict.fromkeys(values.get("formats", ("png", "svg", "pdf")))
    names = [f"{name}.{kind}" for name in figures for kind in formats] + _other_files(values)
    if is_same_file(values["file"], out / _STUDY) and is_study(values["file"]) and not _changes_study(values):
        names.remove(_STUDY)
    inputs = [values[name] for name in ("file", "map") if name in values]
    check_targets([out / name for name in names], inputs)
    if not (out / _STUDY).exists() and (others := [name for name in names if (out / name).exists()]):
        raise SomlensError(
            f"{out} holds no earlier results, so {listed(others)} in it will not be replaced. "
            "Choose another --out."
        )
    if values["numbers"] and any(source.resolve().parent == (out / "numbers").resolve() for source in inputs):
        raise SomlensError(f"Writing into {out / 'numbers'} could replace the input. Choose another --out.")

    study = _study(values, settings, console)
    if limits:
        limits = {key: (low, high) for key, low, high in study.style.limits} | limits
        style = replace(study.style, limits=tuple((key, *ends) for key, ends in limits.items()))
        study = replace(study, style=style)
    gallery = Gallery(study)
    gallery.check_panels([*values.get("panels", ()), *flags.read_limits(values)])
    _measure(study, console)

    make_folder(out)
    if _STUDY in names:
        with console.step("Saving the study"):
            save_study(study, out / _STUDY)
    _save_numbers(study, values, console)
    if values["cod"]:
        write_cod(study.som, out / "map.cod")
    notes = []
    for name, view in figures.items():
        for kind in formats:
            with console.step(f"Drawing {name}.{kind}"):
                notes.append(gallery.save(view, out / f"{name}.{kind}", figure_settings))
    with console.step("Writing the report"):
        notes.append(save_report(study, out / "report.html", gallery))
    if older := _left_over(out, [*names, _STUDY, *["numbers"] * values["numbers"]]):
        notes.append(f"Left from an earlier run, and not brought up to date: {listed(older, 10)}.")
    console.notes(note for note in dict.fromkeys(notes) if note)
    for sentence in findings.headlines(study):
        console.say(sentence)
    console.say(f"Wrote the results to {out}. Start with {out / 'report.html'}.")


def _other_files(values: flags.Values) -> list[str]:
    asked = {"results.xlsx": values["xlsx"], "map.cod": values["cod"]}
    tables = [f"{name}.csv" for name in results.TABLES]
    return [*tables, "summary.json", "report.html", _STUDY, *(name for name in asked if asked[name])]


def _left_over(out: Path, written: list[str]) -> list[str]:
    figures = [f"{name}.{kind}" for name in (*PAGES, "figure") for kind in FORMATS]
    optional = [*figures, "results.xlsx", "map.cod", "numbers"]
    return [name for name in optional if name not in written and (out / name).exists()]


def _changes_study(values: flags.Values) -> bool:
    output = {"file", "out", "xlsx", "numbers", "cod", "quiet", "tabs", "panels", "formats"}
    return bool(values.keys() - output - FigureSettings.options().keys())


def _study(values: flags.Values, settings: dict[str, object], console: Console) -> Study:
    if values["file"].suffix.lower() == ".cod":
        raise SomlensError(f"{values['file']} is a map, not a table. Give its table, and the map with --map.")
    study = open_source(values, console)
    table = flags.read_columns(values, study.table)
    study = replace(study, table=table).with_settings(**settings)
    if values["xlsx"]:
        check_sheet_size("rows", *table.frame.shape)
    if "map" in values:
        if unusable := sorted(settings.keys() & MapSettings.options().keys() - {"scaling"}):
            raise SomlensError(f"{flags.flag(unusable[0])} is for training, but --map gives a trained map.")
        with console.step("Opening the map"):
            study = around(read_cod(values["map"], table, study.training.scaling), study)
    console.notes(table.notes, table.doubts)
    with console.step("Training"):
        study = updated(study, enhanced=values.get("enhanced"), **settings)
    console.notes(study.som.notes)
    return study


def _measure(study: Study, console: Console) -> None:
    """The slow results, each under its own bar."""
    steps = {
        "Variable losses": lambda: study.losses.variables,
        "Noise line": lambda: results.noise_line(study),
        "Enhancing": lambda: results.enhancement(study),
        "Clustering": study.clusters.get,
        "Measuring stability": measures.stability(study.current, study.clustering).get,
    }
    for label, work in steps.items():
        with console.step(label):
            work()


def _save_numbers(study: Study, values: flags.Values, console: Console) -> None:
    out = values["out"]
    with console.step("Tabulating"):
        tables = results.result_tables(study)
    with console.step("Saving tables"):
        each(lambda name: save_table(tables[name], out / f"{name}.csv"), tables)
    with replacing(out / "summary.json") as file:
        file.write(json.dumps(results.summary(study), indent=2, allow_nan=False).encode() + b"\n")
    if values["numbers"]:
        with console.step("Numbers of panels"):
            numbers = panel_numbers(study)
        with console.step("Saving numbers"):
            save_tables(numbers, out / "numbers")
        tables |= {f"panel {name}": frame for name, frame in numbers.items()}
    if values["xlsx"]:
        with console.step("Saving results.xlsx"):
            save_tables(tables, out / "results.xlsx")
