"""`somlens inspect`: how a file is read."""

from argparse import ArgumentParser
from pathlib import Path

from somlens.cli.console import Console, open_source
from somlens.study import flags
from somlens.tables.describe import describe
from somlens.tables.read_settings import ReadSettings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="A table or a saved study.")
    flags.add_settings(parser, "reading", ReadSettings)
    flags.add_columns(parser)


def run(values: flags.Values) -> None:
    console = Console()
    console.say(describe(flags.read_columns(values, open_source(values, console).table)))
