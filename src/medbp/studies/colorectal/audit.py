"""The colorectal paper's arithmetic, redone from the figures in its text."""

from collections.abc import Iterable, Mapping
from math import sqrt
from statistics import harmonic_mean
from typing import Any

import pandas as pd

from medbp.metrics.intervals import Interval

HALF_POINT, HALF_TENTH = 0.005, 0.0005  # the rounding of accuracy and recall, and of F1


def audit(facts: dict[str, Any]) -> dict[str, Any]:
    cases, example, test_set = pd.DataFrame(facts["cases"]), facts["scaling_example"], facts["test_set"]
    errors = cases[["network_months", "cox_months"]].sub(cases["followed_months"], axis=0)
    dead, living = errors[cases["died"]].abs(), errors[~cases["died"]]
    return {
        "scaled_example": (example["value"] - example["least"]) / (example["most"] - example["least"]),
        "prevalence": {model: implied_prevalence(**scores) for model, scores in test_set.items()},
        "f1_fits_precision": all(f1_fits(each["accuracy"], each["recall"], each["f1"]) for each in test_set.values()),
        "hundred_patients_fit": counts_exist(100, facts["sizes"]["100"].values()),
        "closer_for_deaths": bool((dead["network_months"] < dead["cox_months"]).all()),
        "only_cox_outlived": bool(((living["network_months"] >= 0) & (living["cox_months"] < 0)).all()),
        "right_calls": int(((cases["network_risk"] > 0.5) == cases["recurred"]).sum()),
        "root_mse": sqrt(facts["sizes"]["500"]["network"]["mse"]),
    }


def f1_fits(precision: float, recall: float, f1: float) -> bool:
    """Whether F1 is the harmonic mean of the other two, allowing for rounding."""
    least, most = (harmonic_mean([precision + shift, recall + shift]) for shift in (-HALF_POINT, HALF_POINT))
    return least - HALF_TENTH <= f1 <= most + HALF_TENTH


def implied_prevalence(accuracy: float, recall: float, f1: float) -> Interval:
    """The share of positives that these three scores fix, with the limits that their rounding allows.

    F1 = 2 TP / (2 TP + errors), where TP is prevalence * recall and errors are 1 - accuracy.
    """

    def prevalence(shift: int) -> float:
        errors, found, score = 1 - accuracy + shift * HALF_POINT, recall - shift * HALF_POINT, f1 + shift * HALF_TENTH
        return errors * score / (2 * found * (1 - score))

    return Interval(prevalence(0), prevalence(-1), prevalence(1))


def counts_exist(patients: int, models: Iterable[Mapping[str, float]]) -> bool:
    """Whether one number of positives lets every model have its accuracy and recall, to the nearest point."""

    def fits(positives: int, scores: Mapping[str, float]) -> bool:
        right = round(scores["accuracy"] * patients)
        return any(
            abs(found / positives - scores["recall"]) <= HALF_POINT and 0 <= right - found <= patients - positives
            for found in range(positives + 1)
        )

    listed = list(models)
    return any(all(fits(positives, scores) for scores in listed) for positives in range(1, patients))
