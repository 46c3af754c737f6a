"""The held-out predictions again, within each subgroup."""

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.evaluation.comparison import Comparison
from medbp.evaluation.intervals import UNDEFINED

LEAST_PATIENTS = 5  # in a subgroup, and in each of its outcome classes
MOST_LEVELS = 8
DEFAULT_COLUMNS = 3


def by_subgroup(comparison: Comparison, cohort: Cohort) -> pd.DataFrame:
    """A row per subgroup: the spec's `subgroups`, or else the first few inputs that have few levels."""
    columns = {name: cohort.extras[name] for name in cohort.spec.subgroups}
    if not columns:
        few = cohort.inputs.columns[cohort.inputs.nunique().between(2, 4)]
        columns = {name: cohort.inputs[name] for name in few[:DEFAULT_COLUMNS]}
    strata = comparison.task.strata(comparison.y)

    rows = {}
    for name, column in columns.items():
        levels = _levels(column)
        for level in levels.cat.categories:
            members = (levels == level).to_numpy()
            if len(np.unique(comparison.groups[members])) < LEAST_PATIENTS:
                continue
            scarcest = min(len(np.unique(comparison.groups[members & (strata == s)])) for s in np.unique(strata))
            part, judged = comparison.among(members), scarcest >= LEAST_PATIENTS
            rows[f"{name}: {level}"] = {
                "rows": int(members.sum()),
                "regression": part.main_score("regression") if judged else UNDEFINED,
                "tuned_network": part.main_score("tuned_network") if judged else UNDEFINED,
                "difference": part.difference() if judged else UNDEFINED,
            }
    return pd.DataFrame.from_dict(rows, orient="index")


def _levels(column: pd.Series) -> pd.Series:
    """Categories as they are; a measurement is cut at its rounded median."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    if column.nunique() <= MOST_LEVELS:
        return column.astype("category").cat.rename_categories(lambda value: f"{value:g}")
    cut = float(f"{column.median():.2g}")
    return pd.cut(column, [-np.inf, cut, np.inf], labels=[f"up to {cut:g}", f"over {cut:g}"])
