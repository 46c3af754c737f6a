"""Table 2: odds ratios, hazard ratios or linear effects from unpenalised regression, with gaps imputed many times."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from medbp.cohort import Cohort, Schema
from medbp.cohort.privacy import FEWEST_PATIENTS, count_patients
from medbp.evaluation.bends import Bend
from medbp.evaluation.imputation import Pooled, impute
from medbp.evaluation.tasks import Task
from medbp.language import N_, _, series
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.intervals import UNDEFINED, Interval

MOST_MISSING = 0.5
MOST_COLUMNS = 150
LEAST_EVENTS_PER_COLUMN = 2
LEAST_EVENTS_PER_CURVED_COLUMN = 4
BENDS_BELOW = 0.05  # P, after Bonferroni's correction
UNBOUNDED = 10  # a standard error of this many log units per standard deviation means separation
WIDEST_RATIO = 1e6  # limits further apart say nothing
USUAL_SPREAD = (0.2, 8)  # with a standard deviation outside it, a ratio per unit would print as 1.00 or as millions


@dataclass(frozen=True)
class Curve:
    """The adjusted effect at each value of an input, against that at `reference`."""

    p: float  # for a departure from a straight line
    reference: float
    effects: pd.Series = field(repr=False)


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
    imputations: int = 0
    proportional_hazards_p: float | None = None  # the smallest, with Bonferroni's correction
    univariable: pd.DataFrame = field(default_factory=pd.DataFrame)
    curves: dict[str, Curve] = field(default_factory=dict)  # of the inputs that bend


def table_2_schema(cohort: Cohort) -> Schema:
    """With each reference category first. One that no patient of this outcome has yields to the next."""
    schema, absent = cohort.schema.with_references(cohort.spec.reference), cohort.absent_levels
    present = {
        known.name: next((level for level in known.levels if level not in absent.get(known.name, [])), "")
        for known in schema.columns
    }
    return schema.with_references(present)


def regression_table(task: Task, X: Floats, y: Floats, groups: Ints, names: Sequence[str]) -> Coefficients:
    """The multivariable model alone, with each column as an input of its own."""
    return Associations(task, pd.DataFrame(X, columns=names), y, groups, names).multivariable()


class Associations:
    """`sources` names the input behind each column, so that a category's columns are imputed and fitted together."""

    def __init__(self, task: Task, frame: pd.DataFrame, y: Floats, groups: Ints, sources: Sequence[str]) -> None:
        self.task, self.notes = task, list[str]()
        self.sources = pd.Series(sources, frame.columns)
        if task.one_row_each and count_patients(groups) < len(groups):
            first = np.sort(np.unique(groups, return_index=True)[1])
            frame, y, groups = frame.iloc[first], y[first], groups[first]
            self.notes.append(_("Each patient's first row is used."))
        self.y, self.groups = np.asarray(y, dtype=float), pd.factorize(groups)[0]
        frame = frame.loc[
            :, self._keep(frame.isna().mean() <= MOST_MISSING, N_("Left out, as over half is missing: {names}."))
        ]
        self.frame = frame.loc[:, self._keep(frame.max() > frame.min(), N_("Left out, as constant: {names}."))]
        self.centre, self.scale = self.frame.mean().to_numpy(), self.frame.std().to_numpy()
        self.inputs = (
            self.sources[self.frame.columns].reset_index(drop=True).pipe(lambda s: s.groupby(s, sort=False).indices)
        )
        standard = (self.frame.to_numpy() - self.centre) / self.scale
        self.too_wide = not 0 < standard.shape[1] <= min(MOST_COLUMNS, len(y) - 2)
        self.completed = (
            [] if self.too_wide else impute(standard, task.for_imputing(self.y), list(self.inputs.values()))
        )

    def everything(self) -> Coefficients:
        if self.too_wide:
            return self.multivariable()
        alone = [self._effects(self._pool(own), own) for own in self.inputs.values()]
        found = replace(self.multivariable(), univariable=pd.concat(alone))
        if found.table.empty or not (curves := self._curves()):
            return found
        # A straight line through an input that bends would leave some of its confounding in the others' effects.
        bends = [bend for bend in self._bends if self.frame.columns[bend.column] in curves]
        adjusted = self._effects(self._pool(self._independent, bends), self._independent).drop(index=list(curves))
        table = found.table.copy()
        table.loc[adjusted.index, adjusted.columns] = adjusted
        return replace(found, table=table, curves=curves)

    def multivariable(self) -> Coefficients:
        rows, width = self.frame.shape
        imputations = len(self.completed) * (len(self.completed) > 1)
        found = Coefficients(_(self.task.effect_name), pd.DataFrame(), rows, self.notes, imputations)
        if self.too_wide or self.task.effective_size(self.y) < LEAST_EVENTS_PER_COLUMN * width:
            reason = N_("No adjusted effects are shown: {rows:,} rows are too few for {width:,} coefficients.")
            if not 0 < width <= MOST_COLUMNS:
                reason = N_("No effects are shown for {width:,} coefficients: the table has room for 1 to {most}.")
            self.notes.append(_(reason, rows=rows, width=width, most=MOST_COLUMNS))
            return found
        kept = pd.Series(np.isin(range(width), self._independent), self.frame.columns)
        self._keep(kept, N_("Left out of the adjusted model, as given by other inputs: {names}."))
        pooled = self._pool(self._independent)
        table, overall = self._effects(pooled, self._independent), None
        estimable = table["p"].notna()
        self._keep(
            estimable,
            N_("Not estimable, as it rests on under five patients or all but separates the outcomes: {names}."),
        )
        if len(pooled.fits[0].hazards_test):
            table["ph_p"] = np.where(estimable, np.median([fit.hazards_test for fit in pooled.fits], axis=0), np.nan)
            overall = min(table["ph_p"].min() * table["ph_p"].count(), 1)
        return replace(found, table=table, proportional_hazards_p=overall)

    @cached_property
    def _independent(self) -> Ints:
        """The columns that the intercept and the columns before them do not already give."""
        X = self.completed[0]
        basis, kept = np.full((len(X), 1), len(X) ** -0.5), []
        for place, column in enumerate(X.T):
            rest = column - basis @ (basis.T @ column)
            if np.linalg.norm(rest) > 1e-6 * np.linalg.norm(column):
                basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
                kept.append(place)
        return np.array(kept)

    def _keep(self, kept: pd.Series, otherwise: str) -> pd.Series:
        if not kept.all():
            self.notes.append(_(otherwise, names=series(kept.index[~kept])))
        return kept

    def _pool(self, columns: Ints, bends: Sequence[Bend] = ()) -> Pooled:
        copies = self.completed if self.frame.iloc[:, columns].isna().any(axis=None) else self.completed[:1]
        return Pooled([self.task.unpenalised(self._design(X, columns, bends), self.y, self.groups) for X in copies])

    def _design(self, X: Floats, columns: Ints, bends: Sequence[Bend]) -> Floats:
        return np.hstack([X[:, columns], *(bend.transform(self._values(X, bend.column)) for bend in bends)])

    def _values(self, X: Floats, column: int) -> Floats:
        return np.asarray(X[:, column] * self.scale[column] + self.centre[column])

    def _effects(self, pooled: Pooled, columns: Ints) -> pd.DataFrame:
        frame = self.frame.iloc[:, columns]
        per = frame.apply(_step) if self.task.effect_is_ratio else pd.Series(1.0, frame.columns)
        contrasts = np.eye(len(columns), len(pooled.fits[0].coefficients))  # any splines come last
        estimates = pooled.estimates(contrasts * (per.to_numpy() / self.scale[columns])[:, np.newaxis])
        unusual = (self.groups[(column - column.median()).abs() > 0] for _name, column in frame.items())
        sound = np.array([count_patients(patients) >= FEWEST_PATIENTS for patients in unusual])
        if self.task.effect_is_ratio:
            sound &= np.max([fit.model_errors[: len(columns)] for fit in pooled.fits], axis=0) < UNBOUNDED
            sound &= estimates[2] - estimates[1] < np.log(WIDEST_RATIO)
        estimates[:, ~sound] = np.nan
        return pd.DataFrame({"effect": self._intervals(estimates), "per": per, "p": estimates[3]}, frame.columns)

    def _intervals(self, estimates: Floats) -> list[Interval]:
        limits = np.exp(estimates[:3].clip(-700, 700)) if self.task.effect_is_ratio else estimates[:3]
        return [UNDEFINED if np.isnan(row[0]) else Interval(*row) for row in limits.T.tolist()]

    @cached_property
    def _bends(self) -> list[Bend]:
        values = self.frame.to_numpy()
        return [bend for at in self._independent.tolist() if (bend := Bend.fit(at, values[:, at], self.groups))]

    def _curves(self) -> dict[str, Curve]:
        """One model with a spline for every measurement."""
        straight, bends = self._independent, self._bends
        ends = np.cumsum([len(straight), *(len(bend.weights[0]) for bend in bends)])
        if self.task.effective_size(self.y) < LEAST_EVENTS_PER_CURVED_COLUMN * ends[-1] or not bends:
            self.notes += [_("There are too few patients to test whether an effect follows a curve.")] * bool(bends)
            return {}
        pooled, curves = self._pool(straight, bends), {}
        for bend, own in zip(bends, map(np.arange, ends[:-1], ends[1:], strict=True), strict=True):
            if (p := pooled.joint_p(own)) * len(bends) < BENDS_BELOW:
                reference = bend.knots[len(bend.knots) // 2]
                at = np.union1d(bend.knots, np.linspace(bend.knots[0], bend.knots[-1], 41 * bend.smooth))
                contrasts = np.zeros((len(at), ends[-1]))
                contrasts[:, straight.tolist().index(bend.column)] = (at - reference) / self.scale[bend.column]
                contrasts[:, own] = bend.transform(at) - bend.transform(np.array([reference]))
                effects = pd.Series(self._intervals(pooled.estimates(contrasts)), at)
                curves[self.frame.columns[bend.column]] = Curve(p, reference, effects)
        return curves


def _step(column: pd.Series) -> float:
    """One unit, or the power of ten nearest to the standard deviation."""
    if column.dropna().isin([0, 1]).all() or USUAL_SPREAD[0] <= column.std() <= USUAL_SPREAD[1]:
        return 1.0
    return float(10 ** np.round(np.log10(column.std())))
