"""The saved study, as docs/study-format.md specifies it.

A file that one release has saved must open in every later one. So each key is spelt out in this package, and
when a class changes, the code that reads the old keys changes with it.
"""

from somlens.study.saved.archive import SUFFIX, is_study
from somlens.study.saved.studies import load_study, save_study

__all__ = ["SUFFIX", "is_study", "load_study", "save_study"]
