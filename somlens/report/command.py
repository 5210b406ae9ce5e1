"""The command that makes a study again."""

import shlex
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from somlens.study import flags
from somlens.study.saved import SUFFIX
from somlens.study.study import SETTINGS, Study
from somlens.study.updating import as_trained

_LONGEST = 8_000  # characters; Windows takes few more
_LINE = 88


@dataclass(frozen=True)
class Command:
    file: str
    options: list[list[str]]  # each a flag with its values
    from_table: bool  # or else from the saved study

    @property
    def text(self) -> str:
        """For a POSIX shell, on one line if that is short."""
        file = f"./{self.file}" if self.file.startswith("-") else self.file
        lines = [shlex.join(["somlens", "analyze", file, "--out", "reproduced"])]
        for words in map(shlex.join, self.options):
            if len(lines[-1]) + len(words) < _LINE:
                lines[-1] += f" {words}"
            else:
                lines.append(f"  {words}")
        return " \\\n".join(lines)


def command(study: Study) -> Command:
    """From the table's file if flags can say all the rest, and otherwise from the saved study."""
    study = as_trained(study)
    table, som = study.table, study.plain.som
    options = flags.settings_words(table.reading) + flags.columns_words(table)
    options += [words for group in SETTINGS for words in flags.settings_words(getattr(study, group))]
    options += flags.limits_words(study.style.limits) + [["--enhanced"]] * (study.adopted is not None)
    from_table = Command(table.source, options, True)

    # Pasted cells go through the reader too, but their source is not a file's name.
    from_file = (table.detected.encoding or table.detected.sheet) and PurePath(table.source).suffix
    trained_here = som.settings is not None and np.ndim(som.emphasis) == 0
    if from_file and trained_here and len(from_table.text) <= _LONGEST:
        return from_table
    return Command(f"study{SUFFIX}", [], False)
