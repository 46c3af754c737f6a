"""What the pathway study adds to the report on a user's own patients."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.cohort.orders import OrderCounts
from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.metrics.catalogue import PREDICTION_COVERAGE
from medbp.metrics.intervals import Interval
from medbp.report.blocks import Blocks, Chart, Heading, Table
from medbp.report.charts import forest, limits
from medbp.studies.pathway.forecast import Overstays

MOST_UNITS_DRAWN = 15
ORDER_LINES = {
    "read": "Read",
    "unknown_admission": "Left out: of no stay in the cohort",
    "bad_dates": "Left out: missing or impossible date",
    "unmapped": "Left out: item in no unit",
    "outside_stay": "Left out: outside the stay",
    "used": "Used",
    "clipped": "Used, but cut to the stay",
}
INPUTS = {
    "median": "No inputs: the median",
    "admission": "Inputs known at admission",
    "first_day": "Units ordered on day 1",
    "without_nursing": "All inputs but nursing days",
    "all_inputs": "All inputs",
    "copy_nursing": "Copying the nursing days",
}
COURSE = {
    "given": ("Stays that have it", ".0%"),
    "days": ("Days, median (quartiles)", ".3g"),
    "share_of_stay": ("Share of the stay", ".0%"),
    "first_day": ("First day", ".3g"),
    "last_day": ("Last day", ".3g"),
}


def orders(counts: OrderCounts) -> Blocks:
    table = pd.DataFrame([(ORDER_LINES[key], n) for key, n in asdict(counts).items()], columns=["Lines", "Count"])
    yield Table.of("orders", table, "From order lines to the days of each treatment unit. Overlaps count once.")


def forecast(errors: Mapping[str, Interval], cohort: Cohort, units: list[str]) -> Blocks:
    yield Heading("The error to expect at admission")
    if "admission" in errors:
        yield (
            f"For a new patient, expect to be off by {errors['admission']:.2f} {cohort.unit} on average. That is the "
            f"error of regression on the inputs known at admission; with no inputs it is {errors['median']:.2f}."
        )
    else:
        yield "To learn the error of a forecast, list the inputs that are known at admission under admission_inputs."
    if units:
        yield (
            f"Days of treatment, which {len(units):,} input(s) appear to count, are known only at discharge. With them "
            "a model describes a stay that is over, so the error from all inputs is not that of a forecast."
        )
    label = f"Mean absolute error, {cohort.unit}"
    table = pd.Series(errors, name=label).rename(INPUTS).to_frame()
    figure = forest(table, label)
    figure.axes[0].set_xlim(left=0)
    caption = (
        "The error on held-out patients as more becomes known, with 95% confidence intervals. Where there are inputs "
        "to weigh, regression weighs them."
    )
    yield Chart("by-inputs", figure, caption, "Dots and whiskers of mean absolute error for each set of inputs.")
    yield Table.of("by-inputs", table.rename_axis("Predicting from"), caption, ".2f")


def overstays(found: Overstays, cohort: Cohort) -> Blocks:
    yield (
        f"In {found.stays:,} of the {len(cohort):,} rows, the outcome lies above the {PREDICTION_COVERAGE:.0%} "
        "prediction interval that could have been given at admission. Judged by models that had not seen the patient, "
        f"the share is {found.held_out:.0%}. The interval is made to miss about {1 - PREDICTION_COVERAGE:.0%} of "
        "outcomes, so these are rows to review, not failures. To see which they are, run medbp predict on the table."
    )
    if not cohort.spec.admission_inputs:
        yield "That interval is the same for everyone, as the spec names no admission_inputs."


def course(table: pd.DataFrame, cohort: Cohort) -> Blocks:
    yield Heading("For the pathway manager")
    if cohort.orders is None:
        yield (
            "Without [orders], an input counts as a treatment unit if its values could be days within the stay. "
            "Ignore any below that is something else."
        )
    yield Table.of(
        "course",
        table.rename(columns={column: label for column, (label, _) in COURSE.items()}).rename_axis("Unit"),
        "The typical course of each treatment unit: medians among the stays that have it.",
        dict(COURSE.values()),
    )
    if table["given"].isna().any():
        yield f"A unit given to under {FEWEST_PATIENTS} patients is not described."


def shortening(changes: pd.DataFrame, cohort: Cohort) -> Blocks:
    if not any(np.isfinite(limits(changes[column])[0]).any() for column in changes):
        yield "No change in stay is shown for a shorter unit, as too few complete rows bear on it."
        return
    table = changes.rename(columns={"all_inputs": "All other inputs equal", "without_nursing": "Nursing days left out"})
    label = f"Difference in stay, {cohort.unit}"
    caption = (
        "The difference in stay where a unit is one day shorter, by linear regression on complete rows, with 95% "
        "confidence intervals. It is an association, not an effect."
    )
    if len(table) <= MOST_UNITS_DRAWN:
        alt = "Dots and whiskers of the difference in stay for each treatment unit."
        yield Chart("shortening", forest(table, label, reference=0), caption, alt)
    yield Table.of("shortening", table.rename_axis("One day less of"), f"{caption} The unit is {cohort.unit}.", "+.2f")
    yield (
        "A longer stay leaves time for more days of treatment, and a sicker patient needs more of both. These "
        "figures do not say that stopping a treatment sooner would send anyone home sooner."
    )
