"""The models fitted once to the whole sample: regression tables, starting weights and single patients."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline

from medbp.cohort import Cohort
from medbp.cohort.guards import FOLDS
from medbp.evaluation.coefficients import Coefficients, regression_table
from medbp.evaluation.comparison import cross_validate
from medbp.evaluation.explanation import Explanation, explain
from medbp.evaluation.intervals import Interval, spread
from medbp.evaluation.models import rivals, seeded
from medbp.evaluation.parallel import rerun
from medbp.evaluation.tasks import Diagnosis, Estimator, Survival
from medbp.protocols.colorectal.experiment import Models
from medbp.protocols.colorectal.records import DEATH, DIED, RECURRED, TIME, Records

RARE = 0.01
MOST_CASES = 20


def regression_tables(records: Records, cleaning: Estimator) -> dict[str, Coefficients]:
    """Cox regression for death and logistic regression for recurrence, on the cleaned columns in their own units."""
    unscaled = records.cleaned(cleaning[:-1])
    X, y, groups, names = unscaled.X, unscaled.y, unscaled.groups, unscaled.names.tolist()
    return {
        "cox": regression_table(Survival(records.horizon), X, y[:, DEATH], groups, names),
        "logistic": regression_table(Diagnosis(), X, y[:, RECURRED], groups, names),
    }


def training_errors(cleaned: Records, networks: Models, times: int, seed: int) -> pd.DataFrame:
    """A row for each network: the spread of its scaled squared error before and after training."""

    def once(own: int) -> list[Any]:
        fits = (seeded(network, own).fit(cleaned.X, cleaned.y) for network in networks.values())
        return [fit.network_.history_["loss"][[0, -1]] for fit in fits]

    by_network = np.stack(rerun(once, times, seed), axis=-1)
    spreads = [[spread(errors) for errors in stages] for stages in by_network]
    return pd.DataFrame(spreads, index=list(networks), columns=["start", "end"])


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


def restored_gain(records: Records, cleaning: Estimator, repeats: int, seed: int) -> Interval | None:
    """What the inputs dropped for their gaps add to ridge Cox regression's C for death; None if none are dropped."""
    dense = clone(cleaning["repair"]).fit(records.X).columns_
    if len(dense) == records.X.shape[1] or records.y[:, DIED].sum() < FOLDS:
        return None
    task = Survival(records.limit)
    every = rivals(task)["regression"]
    fewer = make_pipeline(make_column_transformer(("passthrough", dense)), every.preparation)
    models = {"every": every, "fewer": replace(every, preparation=fewer)}
    comparison = cross_validate(task, models, records.X, records.y[:, DEATH], records.groups, repeats, seed)
    return comparison.difference("every", "fewer")
