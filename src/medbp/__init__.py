"""Five medical back-propagation studies, rerun as published and then validated."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from medbp.cohort.reading import read_table
    from medbp.dataframes import compare
    from medbp.evaluation.models import Recipe
    from medbp.network import BPClassifier, BPRegressor, BPSurvival
    from medbp.replication import Replication
    from medbp.tables.errors import InputError

__all__ = ["BPClassifier", "BPRegressor", "BPSurvival", "InputError", "Recipe", "Replication", "compare", "read_table"]
_HOMES = {
    "InputError": "tables.errors",
    "Recipe": "evaluation.models",
    "Replication": "replication",
    "compare": "dataframes",
    "read_table": "cohort.reading",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts without NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'medbp' has no attribute {name!r}")
    return getattr(import_module(f"medbp.{_HOMES.get(name, 'network')}"), name)
