"""Self-organizing maps with Kamimura's information loss. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from somlens.base.errors import SomlensError

if TYPE_CHECKING:
    from somlens.api import information_loss, read_table, train

__version__ = "0.1.0"
__all__ = ["SomlensError", "information_loss", "read_table", "train"]


def __getattr__(name: str) -> Any:
    # On first use, so that `somlens --help` and the window do not wait for pandas.
    if name in __all__:
        return getattr(import_module("somlens.api"), name)
    raise AttributeError(f"module 'somlens' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
