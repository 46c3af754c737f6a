"""The held-out predictions again, within each subgroup."""

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.cohort.privacy import FEWEST_PATIENTS, count_patients
from medbp.evaluation.comparison import Comparison
from medbp.language import _
from medbp.metrics.intervals import UNDEFINED

MOST_LEVELS = 8
DEFAULT_COLUMNS = 3


def subgroups_of(cohort: Cohort) -> dict[str, pd.Series]:
    """Categories by label: the spec's `subgroups`, or else the first few inputs that have few levels."""
    columns = {name: cohort.extras[name] for name in cohort.spec.subgroups if name in cohort.extras}
    if not columns:
        few = cohort.inputs.columns[cohort.inputs.nunique().between(2, 4)]
        columns = {name: cohort.inputs[name] for name in few[:DEFAULT_COLUMNS]}
    return {cohort.spec.label(name): _levels(column) for name, column in columns.items()}


def by_subgroup(comparison: Comparison, cohort: Cohort) -> pd.DataFrame:
    """A row per subgroup."""
    strata = comparison.task.strata(comparison.y)

    rows = {}
    for name, levels in subgroups_of(cohort).items():
        for level in levels.cat.categories:
            members = (levels == level).to_numpy()
            if count_patients(comparison.groups[members]) < FEWEST_PATIENTS:
                continue
            scarcest = min(count_patients(comparison.groups[members & (strata == s)]) for s in np.unique(strata))
            part, judged = comparison.among(members), scarcest >= FEWEST_PATIENTS
            rows[_("{name}: {level}", name=name, level=level)] = {
                "rows": int(members.sum()),
                "regression": part.main_score("regression") if judged else UNDEFINED,
                "tuned_network": part.main_score("tuned_network") if judged else UNDEFINED,
                "difference": part.difference() if judged else UNDEFINED,
            }
    return pd.DataFrame.from_dict(rows, orient="index")


def _levels(column: pd.Series) -> pd.Series:
    """Categories as they are; a measurement is cut at its median, rounded as far as keeps the halves."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    if column.dropna().isin([0, 1]).all():
        return column.astype("category").cat.rename_categories({0: _("no"), 1: _("yes")})
    if column.nunique() <= MOST_LEVELS:
        return column.astype("category").cat.rename_categories(lambda value: f"{value:.15g}")
    median = column.median()
    cuts = (float(f"{median:.{digits}g}") for digits in range(2, 18))
    cut = next(cut for cut in cuts if abs(column.le(cut).mean() - column.le(median).mean()) <= 0.1)
    return pd.cut(column, [-np.inf, cut, np.inf], labels=[f"≤ {cut:.15g}", f"> {cut:.15g}"])
