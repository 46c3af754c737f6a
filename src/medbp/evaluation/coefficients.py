"""The unpenalised regression table: odds ratios, hazard ratios or linear effects, on complete rows."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS

from medbp.cohort.privacy import FEWEST_PATIENTS, count_patients
from medbp.evaluation.cox import schoenfeld_residuals
from medbp.evaluation.tasks import Diagnosis, Survival, Task
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.intervals import UNDEFINED, Interval

MOST_MISSING = 0.3
LEAST_EVENTS_PER_COLUMN = 2
UNBOUNDED = 10  # a standard error of this many log units per standard deviation means separation
WIDEST_RATIO = 1e6  # limits further apart say nothing
USUAL_SPREAD = (0.2, 30)  # with a standard deviation outside it, a ratio per unit would print as 1.00 or as millions


@dataclass(frozen=True)
class Coefficients:
    """`table` has a row per input column: `effect`, `p`, and for Cox `ph_p` (proportional hazards).

    The effect is that of `per` units. A hazard ratio is cause-specific, and is for the whole follow-up.
    The table is empty when no such model can be fitted; `notes` says why, and names whatever was left out.
    """

    effect: str
    table: pd.DataFrame
    rows: int
    notes: list[str]
    proportional_hazards_p: float | None = None  # the smallest, with Bonferroni's correction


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
    if isinstance(task, Survival):
        y = np.column_stack([y[:, 0], y[:, 1] == 1])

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
            table = {Diagnosis: _logistic, Survival: _cox}.get(type(task), _linear)(frame, y, groups)
    except _NoFitError as reason:
        return Coefficients(effect, pd.DataFrame(), len(frame), [*notes, f"No unpenalised fit is shown: {reason}."])

    rare = [
        name for name, column in frame.items() if count_patients(groups[column != column.median()]) < FEWEST_PATIENTS
    ]
    if rare:
        notes.append(f"Not estimable, as it rests on under {FEWEST_PATIENTS} patients: {', '.join(rare)}.")
    table.loc[rare] = np.nan
    limits, per = table[["estimate", "low", "high"]], pd.Series(1.0, table.index)
    if isinstance(task, Diagnosis | Survival):
        per = frame.apply(_step)
        bounded = (table["error"] * frame.std() < UNBOUNDED) & (
            (table["high"] - table["low"]) * per < np.log(WIDEST_RATIO)
        )
        if (unbounded := ~bounded & ~table.index.isin(rare)).any():
            notes.append(
                "Not estimable, as it all but separates the outcomes or repeats other inputs: "
                f"{', '.join(table.index[unbounded])}."
            )
        table.loc[unbounded] = np.nan
        limits = np.exp(table[["estimate", "low", "high"]].mul(per, axis=0).clip(-700, 700))
    table["effect"] = [UNDEFINED if np.isnan(row[0]) else Interval(*row) for row in limits.to_numpy().tolist()]
    overall = min(table["ph_p"].min() * table["ph_p"].count(), 1) if "ph_p" in table else None
    table = table.assign(per=per).filter(["effect", "per", "p", "ph_p"])
    return Coefficients(effect, table, len(frame), notes, overall)


def _step(column: pd.Series) -> float:
    """One unit, or the power of ten nearest to the standard deviation."""
    if column.isin([0, 1]).all() or USUAL_SPREAD[0] <= column.std() <= USUAL_SPREAD[1]:
        return 1.0
    return float(10 ** np.round(np.log10(column.std())))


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


def _logistic(frame: pd.DataFrame, y: Floats, groups: Ints) -> pd.DataFrame:
    model = GLM(y, np.column_stack([np.ones(len(y)), frame]), family=Binomial())
    plain = result = model.fit()
    if plain.deviance < 1e-3:
        raise _NoFitError("together the inputs separate the classes completely")
    if count_patients(groups) < len(groups):
        result = model.fit(cov_type="cluster", cov_kwds={"groups": groups})
    low, high = result.conf_int().T
    columns = {"estimate": result.params, "low": low, "high": high, "p": result.pvalues, "error": plain.bse}
    return pd.DataFrame(columns).iloc[1:].set_axis(frame.columns)


def _linear(frame: pd.DataFrame, y: Floats, groups: Ints) -> pd.DataFrame:
    """Stays vary more among the sicker, so the errors are robust: HC3, or by patient if some have several rows."""
    model, each = OLS(y, np.column_stack([np.ones(len(y)), frame])), np.eye(frame.shape[1] + 1)[1:]
    if count_patients(groups) < len(groups):
        test = model.fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True).t_test(each)
    else:
        fit = model.fit()
        slack = 1 - np.einsum("ij,ji->i", model.exog, model.pinv_wexog)
        # statsmodels' own HC3 is 0 / 0 for every effect if one row has a coefficient to itself.
        variances = np.where(slack > 1e-8, (fit.resid / slack) ** 2, fit.scale)
        test = fit.t_test(each, cov_p=model.pinv_wexog * variances @ model.pinv_wexog.T)
    low, high = test.conf_int().T
    return pd.DataFrame({"estimate": test.effect, "low": low, "high": high, "p": test.pvalue}, frame.columns)


def _cox(frame: pd.DataFrame, y: Floats, groups: Ints) -> pd.DataFrame:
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
