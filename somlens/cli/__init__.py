"""The `somlens` command. Only the command that is asked for is imported, so the window starts quickly."""

import io
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from somlens import __version__
from somlens.base.errors import SomlensError

# Each is a module here, with `add_arguments` and `run`.
_COMMANDS = {
    "analyze": ("FILE --out DIR", "Write figures, tables and a report; no display is needed."),
    "inspect": ("FILE", "Show how a file is read: columns, roles and notes."),
    "apply": ("STUDY FILE --out CSV", "Place new rows on a saved map."),
}
_BAD_INPUT, _INTERRUPTED = 2, 130


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SomlensError(f"{message}. See {self.prog} --help.")


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console has σ
    try:
        if words and words[0] in _COMMANDS:
            _run_command(words[0], words[1:])
        else:
            _open_window(words)
    except SomlensError as error:
        return _fail(str(error), _BAD_INPUT)
    except MemoryError:
        return _fail("There is not enough memory. Use fewer rows or variables, or a smaller map.", 1)
    except KeyboardInterrupt:
        return _fail("Interrupted.", _INTERRUPTED)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0


def _fail(message: str, status: int) -> int:
    print(f"somlens: {message}", file=sys.stderr)
    return status


def _run_command(name: str, words: list[str]) -> None:
    command, (usage, purpose) = import_module(f"{__name__}.{name}"), _COMMANDS[name]
    parser = _Parser(f"somlens {name}", f"%(prog)s {usage} [options]", purpose, allow_abbrev=False)
    command.add_arguments(parser)
    command.run(vars(parser.parse_args(words)))


def _open_window(words: list[str]) -> None:
    usage = [
        "somlens [FILE]",
        *(f"somlens {name} {usage} [options]" for name, (usage, _) in _COMMANDS.items()),
    ]
    commands = "\n".join(f"  {name:<9} {purpose}" for name, (_, purpose) in _COMMANDS.items())
    parser = _Parser(
        "somlens",
        "\n       ".join(usage),
        "Self-organizing maps with live information-loss views. With no command, the window opens.",
        f"commands:\n{commands}\n\nEach command lists its options with --help.",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="A table or a saved study.")
    parser.add_argument("--version", action="version", version=f"somlens {__version__}")
    values, more = parser.parse_known_args(words)
    path = values.file
    if path and not os.access(path, os.F_OK):
        raise SomlensError(f"There is no file or command “{path}”. The commands are {', '.join(_COMMANDS)}.")
    if more:
        parser.error(f"unrecognized arguments: {' '.join(more)}")
    from somlens.gui.app import run

    run(path, block=True)
