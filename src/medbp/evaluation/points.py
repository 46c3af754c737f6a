"""An equation as a nomogram's scales: what each input is worth in points, and what a total of points predicts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np
from scipy.special import logit

from medbp.cohort import Cohort
from medbp.cohort.privacy import FEWEST_PATIENTS, patients_per_level
from medbp.evaluation.bends import FEW_VALUES
from medbp.evaluation.equation import Categories, Equation, Measurement
from medbp.evaluation.tasks import Coding
from medbp.evaluation.tasks.continuous import MEDIAN, AmountCoding
from medbp.metrics.arrays import Floats

RISKS = [0.5, 0.1, 0.9, 0.01, 0.99, 0.3, 0.7, 0.05, 0.95, 0.2, 0.8, 0.4, 0.6, 0.001, 0.02, 0.005, 0.002, 0.15, 0.25]
Ticks = dict[str | float, float]  # each value's points; where not all fit, the earlier ones matter more


@dataclass(frozen=True)
class Scale:
    """One line. An input whose effect turns has a line for each stretch over which it only rises or only falls."""

    name: str
    ticks: Ticks
    numeric: bool


@dataclass(frozen=True)
class Points:
    """Each input starts at 0 points, and the strongest reaches 100. `outcome` places risks or medians on the total."""

    scales: list[Scale]
    outcome: Ticks
    total: float

    @classmethod
    def of(cls, equation: Equation, coding: Coding, cohort: Cohort) -> Self | None:
        """None if no input has an effect."""
        adds = [term.levels if isinstance(term, Categories) else _along(term, cohort) for term in equation.terms]
        least = [min(each.values()) for each in adds]
        reach = np.array([max(each.values()) for each in adds]) - least
        if not reach.any():
            return None
        point, lowest = reach.max() / 100, equation.constant + sum(least)
        scales = [
            Scale(term.known.name, {value: (each[value] - start) / point for value in values}, numeric)
            for term, each, start in zip(equation.terms, adds, least, strict=True)
            if max(each.values()) > start
            for numeric in [isinstance(term, Measurement)]
            for values in (_stretches(each) if numeric else [list(each)])
        ]
        values, score_of = _outcomes(equation, coding, lowest, lowest + reach.sum())
        totals, total = (score_of(np.array(values)) - lowest) / point, reach.sum() / point
        outcome: Ticks = {value: at for value, at in zip(values, totals, strict=True) if 0 <= at <= total}
        return cls(scales, outcome, total)


def round_numbers(low: float, high: float, steps: int = 50) -> list[float]:
    """Those from `low` to `high`, the roundest first, down to a spacing that gives at most `steps`."""
    top = int(np.ceil(np.log10(high - low)))
    sizes = [size * 10.0**power for power in range(top, top - 4, -1) for size in (5, 1)]
    sizes = [size for size in sorted([*sizes, *(2 * each for each in sizes[1::2])])[::-1] if size * steps >= high - low]
    multiples = (size * np.arange(np.ceil(low / size - 1e-9), np.floor(high / size + 1e-9) + 1) for size in sizes)
    ranked = sorted(
        zip(sizes, multiples, strict=True), key=lambda each: -each[0] / (3 if f"{each[0]:e}"[0] == "2" else 1)
    )
    return list(dict.fromkeys(float(f"{value:.12g}") + 0.0 for _, values in ranked for value in values))


def _along(term: Measurement, cohort: Cohort) -> Ticks:
    """What an input adds at round values in its training range, or at each value of a score that has few."""
    column, known = cohort.inputs[term.known.name].to_numpy(), term.known
    present = ~np.isnan(column)
    levels, codes = np.unique(column[present], return_inverse=True)
    values = levels[patients_per_level(codes, cohort.groups[present], len(levels)) >= FEWEST_PATIENTS].tolist()
    if len(levels) > FEW_VALUES or len(values) < 2:
        low, high = (
            (term.limits.low, term.limits.high) if known.low is None or known.high is None else (known.low, known.high)
        )
        values = round_numbers(low, high) if low < high else [low]
        if shift := term.limits.shift:  # the effect is steep near 0
            values += [each for each in _decades(shift, high) if each >= low]
        if (levels == levels.round()).all():
            values = [each for each in values if each == round(each)] or values
    return dict(zip(values, term.adds(np.array(values)).tolist(), strict=True))


def _decades(low: float, high: float) -> list[float]:
    """1, 2 and 5 times the powers of ten, and then the digits between."""
    powers = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
    values = (float(f"{digits}e{power}") for digits in (1, 5, 2, 3, 7, 4, 1.5, 6, 8, 9) for power in powers)
    return [value for value in values if low <= value <= high]


def _stretches(adds: Ticks) -> Iterator[list[str | float]]:
    """The values of each stretch, with its ends first."""
    values = sorted(adds)
    steps = np.sign(np.diff([adds[value] for value in values]))
    for _, places in groupby(np.flatnonzero(steps), key=steps.__getitem__):
        run = list(places)
        stretch = values[run[0] : run[-1] + 2]
        yield list(dict.fromkeys([stretch[0], stretch[-1], *(value for value in adds if value in stretch)]))


def _outcomes(
    equation: Equation, coding: Coding, lowest: float, highest: float
) -> tuple[list[float], Callable[[Floats], Floats]]:
    """Round predictions for the scores in this range, and the way back from a prediction to its score."""
    if not isinstance(coding, AmountCoding):
        hazard = max(equation.baseline_hazard[-1], 1e-300) if equation.baseline_hazard else None
        to_score = logit if hazard is None else lambda risk: np.log(-np.log1p(-risk) / hazard)
        return list(dict.fromkeys(RISKS + [percent / 100 for percent in range(1, 100)])), to_score
    shift, scores = coding.shifts[MEDIAN], (np.array([lowest, highest]) - coding.offset) / coding.unit
    low, high = coding.decode(np.repeat(scores[:, np.newaxis], len(coding.shifts), axis=1))[:, MEDIAN]
    values = round_numbers(low, high) if low < high else []
    if coding.log:
        return list(dict.fromkeys(_decades(low, high) + values)), lambda amount: np.log(amount) - shift
    return values, lambda amount: amount - shift
