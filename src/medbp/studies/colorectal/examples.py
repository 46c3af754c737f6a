"""Single patients: what the models predict for them, and why."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from medbp.cohort import Cohort
from medbp.evaluation.explanation import Explanation, explain
from medbp.evaluation.models import seeded
from medbp.evaluation.tasks import Estimator
from medbp.studies.colorectal.experiment import Models
from medbp.studies.colorectal.records import TIME, Records

RARE = 0.01
MOST_CASES = 20


def shown_cases(cohort: Cohort) -> list[str]:
    """The first column of the spec's `cases`. They may be real patients, so they need `public = true`."""
    return (
        list(map(str, cohort.cases.table.iloc[:MOST_CASES, 0]))
        if cohort.cases is not None and cohort.spec.public
        else []
    )


def predict_cases(cohort: Cohort, records: Records, cleaning: Estimator, models: Models, seed: int) -> pd.DataFrame:
    """A row for each case that may be shown: each model's months and risk, and why to doubt them."""
    if cohort.cases is None or not (labels := shown_cases(cohort)):
        return pd.DataFrame()
    fitted, columns = clone(cleaning).fit(records.X, records.y), dict[str, Any]()
    inputs, cases = cohort.cases.inputs[:MOST_CASES], fitted.transform(cohort.cases.X[:MOST_CASES])
    for name, model in models.items():
        predicted = seeded(model, seed).fit(fitted.transform(records.X), records.y)
        columns[f"{name}_months"], columns[f"{name}_risk"] = predicted.predict(cases).T
    columns["unknown"] = inputs.isna().sum(axis=1).to_numpy()
    columns["outside"] = [
        "; ".join(
            [flag for flag in flags.split("; ") if flag and not flag.endswith(": missing")] + rarities(cohort, row)
        )
        for flags, (_, row) in zip(cohort.cases.flags[:MOST_CASES], inputs.iterrows(), strict=True)
    ]
    return pd.DataFrame(columns, index=labels)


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


def are_the_papers(cohort: Cohort, printed: Mapping[str, Any]) -> bool:
    """Whether the cases are the paper's A to D: their letters, and some column of their ages."""
    if cohort.cases is None or shown_cases(cohort) != printed["case"]:
        return False
    return any(column.tolist() == printed["age"] for _, column in cohort.cases.inputs.items())


def explain_network(
    cohort: Cohort, records: Records, cleaning: Estimator, network: Estimator, seed: int
) -> Explanation:
    """SHAP for the predicted months. The one patient is the first case that may be shown, or else all medians."""
    cleaned = records.cleaned(cleaning)
    fitted, patient = seeded(network, seed).fit(cleaned.X, cleaned.y), np.median(cleaned.X, axis=0)
    if cohort.cases is not None and shown_cases(cohort):
        patient = clone(cleaning).fit(records.X, records.y).transform(cohort.cases.X[:1])[0]
    return explain(lambda X: fitted.predict(X)[:, TIME], cleaned.X, patient, cleaned.sources.tolist(), seed)
