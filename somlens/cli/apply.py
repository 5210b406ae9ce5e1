"""`somlens apply`: new rows on a saved map."""

from argparse import ArgumentParser
from pathlib import Path

from somlens.base.words import counted
from somlens.cli.console import QUIET_HELP, Console, check_targets
from somlens.study import flags
from somlens.study.placing import place, read_for_placing
from somlens.study.saved import load_study
from somlens.study.writing import make_folder, save_table, table_format
from somlens.tables.read_settings import ReadSettings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="A saved study.")
    parser.add_argument("file", type=Path, metavar="FILE", help="A table with the map's variables.")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="CSV", help="A .csv or .xlsx file to write."
    )
    parser.add_argument("--quiet", action="store_true", help=QUIET_HELP)
    flags.add_settings(parser, "reading", ReadSettings)


def run(values: flags.Values) -> None:
    console, out = Console(values["quiet"]), values["out"]
    reading = flags.read_settings(values, ReadSettings)
    table_format(out)
    check_targets([out], [values["study"], values["file"]])
    with console.step("Opening the study"):
        study = load_study(values["study"])
    with console.step("Reading"):
        table = read_for_placing(study, values["file"], **reading)
    with console.step("Placing rows"):
        placement = place(study, table)
    console.notes(dict.fromkeys([*table.notes, *placement.notes]), table.doubts)
    make_folder(out.parent)
    with console.step("Saving"):
        save_table(placement.frame, out)
    console.say(f"Wrote {counted(len(placement.frame), 'row')} to {out}.")
