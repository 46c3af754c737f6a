"""A table and its spec become a typed, checked cohort."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from medbp.tables.errors import InputError

if TYPE_CHECKING:
    from medbp.cohort.cohort import Cohort
    from medbp.cohort.loading import load_cohort
    from medbp.cohort.schema import Schema
    from medbp.cohort.spec import Spec

__all__ = ["Cohort", "InputError", "Schema", "Spec", "load_cohort"]
_MODULES = {"Cohort": "cohort", "load_cohort": "loading", "Schema": "schema", "Spec": "spec"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts without pandas."""
    if name not in _MODULES:
        raise AttributeError(f"module 'medbp.cohort' has no attribute {name!r}")
    return getattr(import_module(f"medbp.cohort.{_MODULES[name]}"), name)
