"""A fitted regression as a reader can work it out: a constant, and a term for each input in its own units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from medbp.cohort import Cohort
from medbp.cohort.schema import Input
from medbp.evaluation.bends import Bend
from medbp.evaluation.fitting import Fitted
from medbp.evaluation.preparation import Limits, Preparation
from medbp.evaluation.stored import Linear
from medbp.evaluation.tasks.continuous import AmountCoding
from medbp.metrics.arrays import Floats


@dataclass(frozen=True)
class Measurement:
    """Adds `slope` * x, `log_slope` * z, and each of `turns` * max(u - its knot, 0) ** `power`.

    x is held within `limits`. If they have a shift, z is log(max(x, 0) + shift) and u is z; otherwise u is x.
    """

    known: Input
    limits: Limits
    slope: float
    log_slope: float
    turns: dict[float, float]
    power: int
    missing: float

    def adds(self, values: Floats) -> Floats:
        x = np.clip(values, self.limits.low, self.limits.high)
        u = np.log(np.maximum(x, 0) + self.limits.shift) if self.limits.shift else x
        turns = sum(weight * np.maximum(u - knot, 0) ** self.power for knot, weight in self.turns.items())
        return np.asarray(self.slope * x + self.log_slope * u + turns)


@dataclass(frozen=True)
class Categories:
    """What each level adds. The first is the reference, and adds nothing. No and yes are 0 and 1."""

    known: Input
    levels: dict[str | float, float]
    missing: float


@dataclass(frozen=True)
class Equation:
    """The score is the log odds, the log relative hazard, or the amount or its logarithm."""

    constant: float
    terms: list[Measurement | Categories]
    baseline_hazard: list[float]  # cumulative, at the task's times, for a score of 0

    @classmethod
    def each_cause(cls, fitted: Fitted, cohort: Cohort) -> list[Self]:
        """One equation, and a second if there is a competing event."""
        task = fitted.task
        return [cls._of(task.stored(part), fitted, cohort) for part in task.parts(fitted.estimators[0])]

    @classmethod
    def _of(cls, linear: Linear, fitted: Fitted, cohort: Cohort) -> Self:
        coding = fitted.setting.coding if isinstance(fitted.setting.coding, AmountCoding) else AmountCoding()
        columns = _columns(fitted.preparation, coding.unit * np.array(linear.coefficients))
        ordered = {known.name: known for known in cohort.schema.with_references(cohort.spec.reference).columns}
        constant, terms, start = coding.offset + coding.unit * linear.intercept, list[Measurement | Categories](), 0
        for known in cohort.schema.columns:
            own = {place: columns[start + place] for place in range(len(known.names)) if start + place in columns}
            start += len(known.names)
            if not own:  # the input was not selected
                continue
            if known.kind == "number":
                column = own[0]
                constant += column.constant
                terms.append(column.as_measurement(known))
                continue
            levels: list[str | float] = [*known.levels] or [0.0, 1.0]
            adds = {
                level: sum(column.at(float(place + 1 == code)) for place, column in own.items())
                for code, level in enumerate(levels)
            }
            absent = cohort.absent_levels.get(known.name, [])
            shown = [level for level in ordered[known.name].levels or levels if level not in absent] or levels
            reference, missing = adds[shown[0]], sum(column.missing for column in own.values())
            constant += reference
            terms.append(Categories(known, {level: adds[level] - reference for level in shown}, missing - reference))
        return cls(constant, terms, linear.baseline_hazard)


@dataclass
class _Column:
    """What a column of the model matrix adds: `constant` and the terms of a `Measurement`, or else `missing`."""

    limits: Limits
    turns: dict[float, float]
    constant: float = 0.0
    slope: float = 0.0
    log_slope: float = 0.0
    power: int = 1
    missing: float = 0.0

    def at(self, indicator: float) -> float:
        return self.constant + self.slope * min(max(indicator, self.limits.low), self.limits.high)

    def as_measurement(self, known: Input) -> Measurement:
        missing = self.missing - self.constant
        return Measurement(known, self.limits, self.slope, self.log_slope, self.turns, self.power, missing)

    def add_bend(self, bend: Bend, weights: Floats) -> None:
        """Multiply out the basis of bends.py, so that each knot has one coefficient."""
        (line, *curves), knots = np.array(bend.weights) @ weights, np.array(bend.knots)
        width = float(np.ptp(knots))
        self.constant -= line * knots[0] / width
        if self.limits.shift:
            self.log_slope += line / width
        else:
            self.slope += line / width
        if bend.smooth:
            cubes = np.append(curves, -sum(curves)) / (knots[-1] - knots[:-1]) / width**2
            self.turns, self.power = dict(zip(bend.knots, np.append(cubes, -cubes.sum()), strict=True)), 3
        else:
            self.turns = dict(zip(bend.knots[1:-1], np.array(curves) / width, strict=True))


def _columns(preparation: Preparation, coefficients: Floats) -> dict[int, _Column]:
    """By their place in the model matrix. This follows the order of `Preparation`'s output."""
    columns = [_Column(limits, {}) for limits in preparation.limits]
    logged = [column for column in columns if column.limits.shift]
    derived = zip(coefficients / preparation.scale, preparation.centre, strict=True)

    def weight_for(column: _Column, gap: bool = False) -> float:
        weight, centre = next(derived)
        column.constant -= weight * centre
        column.missing += weight * (1 - centre) * gap  # the others take their mean, and so add nothing
        return float(weight)

    for column in columns:
        column.slope = weight_for(column)
    for column in logged:
        column.log_slope = weight_for(column)
    for bend in preparation.bends:
        column = (columns + logged)[bend.column]
        column.add_bend(bend, np.array([weight_for(column) for _ in bend.weights[0]]))
    for place in preparation.gaps:
        weight_for(columns[place], gap=True)
    return dict(zip(preparation.columns, columns, strict=True))
