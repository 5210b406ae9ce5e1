"""Self-organizing maps with Kamimura's information loss. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from somlens.base.errors import SomlensError

if TYPE_CHECKING:
    from somlens.api.methods import cluster, enhance, example_path, information_loss, read_table, train
    from somlens.api.studies import (
        analyze,
        draw,
        from_minisom,
        panel_keys,
        panel_numbers,
        place,
        read_cod,
        results,
        save_figure,
        save_report,
        save_study,
        save_table,
        save_tables,
        summary,
        view,
        write_cod,
    )

__version__ = "0.1.1"
__all__ = [
    "SomlensError",
    "analyze",
    "cluster",
    "draw",
    "enhance",
    "example_path",
    "from_minisom",
    "information_loss",
    "panel_keys",
    "panel_numbers",
    "place",
    "read_cod",
    "read_table",
    "results",
    "save_figure",
    "save_report",
    "save_study",
    "save_table",
    "save_tables",
    "summary",
    "train",
    "view",
    "write_cod",
]


def __getattr__(name: str) -> Any:
    # On first use, so that `somlens --help` and the window do not wait for pandas.
    if name in __all__:
        methods = import_module("somlens.api.methods")
        return getattr(methods if name in methods.__all__ else import_module("somlens.api.studies"), name)
    raise AttributeError(f"module 'somlens' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
