"""Single patients: what the models predict for them, and why."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from medbp.cohort import Cohort
from medbp.evaluation.models import seeded
from medbp.evaluation.parallel import rerun
from medbp.evaluation.shapley import shap_values
from medbp.evaluation.tasks import Estimator
from medbp.metrics.arrays import Floats
from medbp.metrics.intervals import spread
from medbp.studies.colorectal.cleaning import Cleaning
from medbp.studies.colorectal.experiment import Models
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


def predict_cases(
    cohort: Cohort, records: Records, cleaning: Cleaning, models: Models, times: int, seed: int
) -> pd.DataFrame:
    """A row for each case that may be shown: each model's months and risk over `times` fits, and why to doubt them."""
    if cohort.cases is None or not (labels := shown_cases(cohort)):
        return pd.DataFrame()
    fitted, inputs = clone(cleaning).fit(records.X, records.y), cohort.cases.inputs[:MOST_CASES]
    X, cases = fitted.transform(records.X), fitted.transform(cohort.cases.X[:MOST_CASES])

    def once(own: int) -> list[Floats]:
        return [seeded(model, own).fit(X, records.y).predict(cases).T for model in models.values()]

    columns: dict[str, Any] = {"case": labels}
    for name, outputs in zip(models, np.stack(rerun(once, times, seed), axis=-1), strict=True):
        columns[f"{name}_months"], columns[f"{name}_risk"] = (list(map(spread, output)) for output in outputs)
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
    cohort: Cohort, records: Records, cleaning: Cleaning, network: Estimator, times: int, seed: int
) -> Explanation:
    """Of the mean over `times` fits, since a single fit's values owe much to its starting weights."""
    fitted, labels = clone(cleaning).fit(records.X, records.y), shown_cases(cohort)[:MOST_EXPLAINED]
    X, background = fitted.transform(records.X), fitted.transform(records.draw(SHAP_PATIENTS, seed).X)
    patients = fitted.transform(cohort.cases.X[: len(labels)]) if cohort.cases and labels else np.median(X, axis=0)
    trained = rerun(lambda own: seeded(network, own).fit(X, records.y), times, seed)

    def months(rows: Floats) -> Floats:
        return np.asarray(np.mean([each.predict(rows)[:, TIME] for each in trained], axis=0))

    sources = list(map(cohort.spec.label, records.sources[fitted.columns_]))
    values = shap_values(months, np.vstack([background, patients]), background, sources, seed).T
    ranking = values.iloc[:, : len(background)].abs().mean(axis=1).sort_values(ascending=False, kind="stable")
    own = values.loc[ranking.index].iloc[:, len(background) :].set_axis(labels or ["Synthetic"], axis=1)
    return Explanation(ranking, own, float(months(background).mean()), synthetic=not labels)
