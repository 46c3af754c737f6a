"""For the pathway manager: each unit's course, its association with the stay, and the stays that ran long."""

import numpy as np
import pandas as pd

from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.metrics.catalogue import PREDICTION_COVERAGE
from medbp.replication import Replication
from medbp.report.charts import forest, limits
from medbp.studies.pathway.overstays import Overstays
from medbp.studies.pathway.units import time_unit

MOST_UNITS_DRAWN = 15


def show_course(report: Replication, course: pd.DataFrame) -> None:
    report.section("For the pathway manager")
    if report.cohort.orders is None:
        report.say(
            "Without [orders], an input counts as a treatment unit if its values could be days within the stay. "
            + ("No input does." if course.empty else "Ignore any below that is something else.")
        )
    if course.empty:
        return
    few = (course.pop("patients") < FEWEST_PATIENTS) & (not report.public)
    course = course.astype(object).mask(few, None, axis=0)
    report.record("pathway.course", course)
    labels = {
        "given": "Stays that have it",
        "days": "Days, median (quartiles)",
        "share_of_stay": "Share of the stay",
        "first_day": "First day",
        "last_day": "Last day",
    }
    report.table(
        "course",
        course.rename(columns=labels).rename_axis("Unit"),
        "The typical course of each unit: medians among the stays that have it."
        + f" A unit given to under {FEWEST_PATIENTS} patients is not described." * bool(few.any()),
        dict(zip(labels.values(), (".0%", ".3g", ".0%", ".3g", ".3g"), strict=True)),
    )


def show_shortening(report: Replication, changes: pd.DataFrame) -> None:
    if changes.empty:
        return
    report.record("pathway.shortening", changes)
    if not any(np.isfinite(limits(changes[column])[0]).any() for column in changes):
        report.say("No change in stay is shown for a shorter unit, as too few complete rows bear on it.")
        return
    table = changes.rename(columns={"all_inputs": "All other inputs equal", "without_nursing": "Nursing days left out"})
    label = f"Difference in stay, in {time_unit(report.cohort)}"
    cut = f" The first {MOST_UNITS_DRAWN} units are drawn." * (len(table) > MOST_UNITS_DRAWN)
    report.figure(
        "shortening",
        forest(table.head(MOST_UNITS_DRAWN), label, reference=0),
        "Association, not effect: the predicted difference in stay when a unit is one day shorter, by linear "
        f"regression on complete rows, with 95% intervals.{cut}",
        "Dots and whiskers of the difference in stay for each treatment unit.",
    )
    report.table("shortening", table.rename_axis("One day less of"), f"{label}. Association, not effect.", "+.2f")
    report.say(
        "A longer stay leaves time for more days of treatment, and a sicker patient needs more of both. These "
        "figures do not say that stopping a treatment sooner would send anyone home sooner."
    )


def show_overstays(report: Replication, overstays: Overstays) -> None:
    report.record("pathway.overstays", overstays)
    model = (
        "regression on the admission-time inputs"
        if report.cohort.spec.admission_inputs
        else "the median stay, as the spec names no admission_inputs"
    )
    report.say(
        f"{overstays.stays:,} of the {len(report.cohort):,} stays ran longer than expected: beyond the upper limit of "
        f"the {PREDICTION_COVERAGE:.0%} prediction interval from {model}. Days of treatment play no part in this, as a "
        f"model that sees them expects every long stay. Judged by models that had not seen the patient, the share is "
        f"{overstays.held_out:.0%}. The interval is made to miss about {1 - PREDICTION_COVERAGE:.0%} of stays, so "
        "these are stays to review, not failures. To see which they are, run medbp predict on the table and read "
        "its column longer_than_expected."
    )
