"""Single patients: what the models predict for them, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.evaluation.models import seeded
from medbp.evaluation.parallel import rerun
from medbp.evaluation.shapley import shap_values
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats
from medbp.metrics.intervals import spread
from medbp.studies.colorectal.cleaning import Cleaning
from medbp.studies.colorectal.records import TIME, Records

RARE = 0.01
MOST_CASES, MOST_EXPLAINED = 20, 4
SHAP_PATIENTS = 40  # they are the background, and their values rank the inputs


@dataclass(frozen=True)
class Explanation:
    """SHAP values for the predicted months, with a row for each input, the most influential first."""

    ranking: pd.Series  # the mean absolute value
    patients: pd.DataFrame  # a column for each example patient
    average: float  # the prediction from which they start
    synthetic: bool  # no case may be shown, so the one patient has the median of every column


def shown_cases(cohort: Cohort) -> list[str]:
    """The first column of the spec's `cases`. They may be real patients, so they need `public = true`."""
    if cohort.cases is None or not cohort.spec.public:
        return []
    return list(map(str, cohort.cases.table.iloc[:MOST_CASES, 0]))


def fit_many(model: Estimator, cleaned: Records, times: int, seed: int) -> list[Estimator]:
    """Fits to all records from different starting weights, to which a single fit owes much."""
    return rerun(lambda own: seeded(model, own).fit(cleaned.X, cleaned.y), times, seed)


def predict_cases(cohort: Cohort, cleaning: Cleaning, models: Mapping[str, Sequence[Estimator]]) -> pd.DataFrame:
    """A row for each case that may be shown: the months and risk by each model's fits, and why to doubt them."""
    if cohort.cases is None or not (labels := shown_cases(cohort)):
        return pd.DataFrame()
    inputs, X = cohort.cases.inputs[:MOST_CASES], cleaning.transform(cohort.cases.X[:MOST_CASES])
    columns: dict[str, Any] = {"case": labels}
    for name, fits in models.items():
        months, risks = np.transpose([fit.predict(X) for fit in fits])
        columns[f"{name}_months"], columns[f"{name}_risk"] = list(map(spread, months)), list(map(spread, risks))
    columns["unknown"] = inputs.isna().sum(axis=1).to_numpy()
    columns["unusual"] = [
        "; ".join(
            [flag for flag in flags.split("; ") if flag and not flag.endswith(": missing")] + rarities(cohort, row)
        )
        for flags, (_, row) in zip(cohort.cases.flags[:MOST_CASES], inputs.iterrows(), strict=True)
    ]
    return pd.DataFrame(columns)


def rarities(cohort: Cohort, case: pd.Series) -> list[str]:
    """Where a case lies at the cohort's edge: an extreme number, or a mix of categories that hardly occurs."""
    found, alike = [], np.ones(len(cohort), dtype=bool)
    for known in cohort.schema.columns:
        column, value = cohort.inputs[known.name], case[known.name]
        if pd.isna(value):
            continue
        if known.kind != "number":
            alike &= (column == value).to_numpy()
        elif min((column <= value).sum(), (column >= value).sum()) < RARE * column.count():
            found.append(f"{known.name}: under {RARE:.0%} of rows are as extreme")
    return found + [f"under {RARE:.0%} of rows have this mix of categories"] * bool(alike.mean() < RARE)


def printed_cases(cohort: Cohort, facts: Mapping[str, Any]) -> pd.DataFrame:
    """What the paper says of A to D, if the cases are those: their letters, and some column of their ages."""
    printed = facts["cases"]
    if cohort.cases is None or shown_cases(cohort) != printed["case"]:
        return pd.DataFrame()
    same_ages = any(column.tolist() == printed["age"] for _, column in cohort.cases.inputs.items())
    return pd.DataFrame(printed if same_ages else None)


def explain_network(
    cohort: Cohort, records: Records, cleaning: Cleaning, fits: Sequence[Estimator], seed: int
) -> Explanation:
    """Of the mean of the fits. `cleaning` is the fitted one that made their inputs."""
    labels, background = shown_cases(cohort)[:MOST_EXPLAINED], cleaning.transform(records.draw(SHAP_PATIENTS, seed).X)
    if cohort.cases and labels:
        patients = cleaning.transform(cohort.cases.X[: len(labels)])
    else:
        patients = np.median(cleaning.transform(records.X), axis=0)

    def months(rows: Floats) -> Floats:
        return np.asarray(np.mean([fit.predict(rows)[:, TIME] for fit in fits], axis=0))

    sources = [cohort.spec.label(cohort.schema.sources[column]) for column in cleaning.columns_]
    values = shap_values(months, np.vstack([background, patients]), background, sources, seed).T
    ranking = values.iloc[:, : len(background)].abs().mean(axis=1).sort_values(ascending=False, kind="stable")
    own = values.loc[ranking.index].iloc[:, len(background) :].set_axis(labels or ["Synthetic"], axis=1)
    return Explanation(ranking, own, float(months(background).mean()), synthetic=not labels)
