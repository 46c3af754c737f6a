"""Stays that ran longer than expected.

Days of treatment all but give the stay away, so a model that sees them expects every long stay. The expectation
comes instead from regression on the admission-time inputs or, without any, from the median stay.
"""

from dataclasses import dataclass

from medbp.evaluation.prediction import longer_than_expected
from medbp.evaluation.validation import Validation
from medbp.metrics.estimate import mean
from medbp.metrics.intervals import Interval


@dataclass(frozen=True)
class Overstays:
    stays: int  # by the model fitted to all rows, which is the one that `medbp predict` uses
    held_out: Interval  # the share of stays, each judged by a model that had not seen the patient


def count_overstays(validation: Validation, admission: Validation | None) -> Overstays:
    source, model = _expectation(validation, admission)
    stay = source.comparison.y
    return Overstays(
        int(longer_than_expected(stay, source.final[model].predict(source.cohort.X)).sum()),
        source.comparison.measure(model, lambda prediction: mean(longer_than_expected(stay, prediction)), "share"),
    )


def _expectation(validation: Validation, admission: Validation | None) -> tuple[Validation, str]:
    return (admission, "regression") if admission else (validation, "baseline")
