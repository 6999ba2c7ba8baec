"""What the author of an adapter needs. Everything else in the package is private."""

__version__ = "0.6.0"
__all__ = ["LedgergateError", "NativePlan", "Project", "Record", "Task"]

# Every hook imports this module, so it loads nothing until asked, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from .adapters.model import NativePlan, Project, Record, Task
    from .repo.errors import LedgergateError


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'ledgergate' has no attribute {name!r}")
    from .adapters import model
    from .repo import errors

    return getattr(errors if name == "LedgergateError" else model, name)
