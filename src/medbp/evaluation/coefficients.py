"""The unpenalised regression table: odds ratios, hazard ratios or linear effects, on complete rows."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from statsmodels.genmod.families import Binomial, Gaussian
from statsmodels.genmod.generalized_linear_model import GLM

from medbp.cohort.privacy import FEWEST_PATIENTS, count_patients
from medbp.evaluation.arrays import Floats, Ints
from medbp.evaluation.cox import schoenfeld_residuals
from medbp.evaluation.intervals import UNDEFINED, Interval
from medbp.evaluation.tasks import Diagnosis, Survival, Task

MOST_MISSING = 0.3
LEAST_EVENTS_PER_COLUMN = 2
UNBOUNDED = 10  # a standard error of this many log units per standard deviation means separation


@dataclass(frozen=True)
class Coefficients:
    """`table` has a row per input column: `effect`, `p`, and for Cox `ph_p` (proportional hazards).

    It is empty when no such model can be fitted; `notes` says why, and names whatever was left out.
    """

    effect: str
    table: pd.DataFrame
    rows: int
    notes: list[str]


class _NoFitError(Exception):
    pass


def regression_table(task: Task, X: Floats, y: Floats, groups: Ints, names: list[str]) -> Coefficients:
    effect = {Diagnosis: "Odds ratio", Survival: "Hazard ratio"}.get(type(task), "Change in outcome")
    frame, notes = pd.DataFrame(X, columns=names), []
    sparse = frame.columns[frame.isna().mean() > MOST_MISSING]
    if len(sparse):
        notes.append(f"Left out of the unpenalised fit, as over {MOST_MISSING:.0%} is missing: {', '.join(sparse)}.")
    frame = frame.drop(columns=sparse).dropna()
    if isinstance(task, Survival) and pd.Series(groups[frame.index]).duplicated().any():
        frame = frame[~pd.Series(groups[frame.index]).duplicated().to_numpy()]
        notes.append("Each patient's first row is used.")
    y, groups = y[frame.index], groups[frame.index]

    try:
        if _events(task, y) < LEAST_EVENTS_PER_COLUMN * max(frame.shape[1], 1):
            raise _NoFitError(f"the {len(frame):,} complete rows are too few for {frame.shape[1]:,} columns")
        redundant = _redundant(frame)
        if redundant:
            notes.append(
                f"Left out of the unpenalised fit, as constant or given by other columns: {', '.join(redundant)}."
            )
        frame = frame.drop(columns=redundant)
        if frame.empty:
            raise _NoFitError("no input varies")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # separation, which both libraries warn of, is reported below
            table = _cox(frame, y) if isinstance(task, Survival) else _glm(task, frame, y, groups)
    except _NoFitError as reason:
        return Coefficients(effect, pd.DataFrame(), len(frame), [*notes, f"No unpenalised fit is shown: {reason}."])

    rare = [
        name for name, column in frame.items() if count_patients(groups[column != column.median()]) < FEWEST_PATIENTS
    ]
    if rare:
        notes.append(f"No effect is shown, as it rests on under {FEWEST_PATIENTS} patients: {', '.join(rare)}.")
    table.loc[rare] = np.nan
    limits = table[["estimate", "low", "high"]]
    if isinstance(task, Diagnosis | Survival):
        separating = ~(table["error"] * frame.std() < UNBOUNDED) & ~table.index.isin(rare)
        if separating.any():
            notes.append(f"No finite effect, as it separates the outcomes: {', '.join(table.index[separating])}.")
        table.loc[separating] = np.nan
        limits = np.exp(table[["estimate", "low", "high"]].clip(-700, 700))
    table["effect"] = [UNDEFINED if np.isnan(row[0]) else Interval(*row) for row in limits.to_numpy().tolist()]
    return Coefficients(effect, table.filter(["effect", "p", "ph_p"]), len(frame), notes)


def _events(task: Task, y: Floats) -> float:
    if isinstance(task, Diagnosis):
        return float(min(y.sum(), len(y) - y.sum()))
    return float(y[:, 1].sum() if isinstance(task, Survival) else len(y))


def _redundant(frame: pd.DataFrame) -> list[str]:
    """Columns that the intercept and the columns before them already give."""
    basis, redundant = np.full((len(frame), 1), len(frame) ** -0.5), []
    for name, column in frame.items():
        rest = column.to_numpy() - basis @ (basis.T @ column.to_numpy())
        if np.linalg.norm(rest) <= 1e-9 * np.linalg.norm(column):
            redundant.append(name)
        else:
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
    return redundant


def _glm(task: Task, frame: pd.DataFrame, y: Floats, groups: Ints) -> pd.DataFrame:
    binary = isinstance(task, Diagnosis)
    model = GLM(y, np.column_stack([np.ones(len(y)), frame]), family=Binomial() if binary else Gaussian())
    plain = result = model.fit(use_t=not binary)
    if binary and plain.deviance < 1e-3:
        raise _NoFitError("together the inputs separate the classes completely")
    if count_patients(groups) < len(groups):
        result = model.fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=not binary)
    low, high = result.conf_int().T
    columns = {"estimate": result.params, "low": low, "high": high, "p": result.pvalues, "error": plain.bse}
    return pd.DataFrame(columns).iloc[1:].set_axis(frame.columns)


def _cox(frame: pd.DataFrame, y: Floats) -> pd.DataFrame:
    from lifelines import CoxPHFitter
    from lifelines.exceptions import ConvergenceError
    from lifelines.statistics import proportional_hazard_test

    columns = [f"x{place}" for place in range(frame.shape[1])]  # no input can then be called "time"
    data = frame.set_axis(columns, axis=1).assign(time=y[:, 0], event=y[:, 1])
    try:
        model = CoxPHFitter().fit(data, "time", "event")
    except ConvergenceError as error:
        raise _NoFitError("the Cox model does not converge") from error
    summary = {
        "coef": "estimate",
        "coef lower 95%": "low",
        "coef upper 95%": "high",
        "p": "p",
        "se(coef)": "error",
    }
    table = model.summary[list(summary)].rename(columns=summary)
    residuals = schoenfeld_residuals(frame.to_numpy(), y, model.params_.to_numpy())
    scaled = pd.DataFrame(len(residuals) * residuals @ model.variance_matrix_.to_numpy())
    table["ph_p"] = proportional_hazard_test(model, data, "km", precomputed_residuals=scaled).summary["p"]
    return table.loc[columns].set_axis(frame.columns)
