"""What the pathway study adds to the report on a user's own patients."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.cohort.orders import OrderCounts
from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.language import N_, _
from medbp.metrics.catalogue import PREDICTION_COVERAGE
from medbp.metrics.intervals import Interval
from medbp.report.blocks import Blocks, Chart, Heading, Table
from medbp.report.charts import forest, limits
from medbp.report.subject import unit_name
from medbp.studies.pathway.forecast import Overstays

MOST_UNITS_DRAWN = 15
ORDER_LINES = {
    "read": N_("Read"),
    "unknown_admission": N_("Left out: of no stay in the cohort"),
    "bad_dates": N_("Left out: missing or impossible date"),
    "unmapped": N_("Left out: item in no unit"),
    "outside_stay": N_("Left out: outside the stay"),
    "used": N_("Used"),
    "clipped": N_("Used, but cut to the stay"),
}
INPUTS = {
    "median": N_("No inputs: the median"),
    "admission": N_("Inputs known at admission"),
    "first_day": N_("Units ordered on day 1"),
    "without_nursing": N_("All inputs but nursing days"),
    "all_inputs": N_("All inputs"),
    "copy_nursing": N_("Copying the nursing days"),
}
COURSE = {
    "given": (N_("Stays that have it"), ".0%"),
    "days": (N_("Days, median (quartiles)"), ".3g"),
    "share_of_stay": (N_("Share of the stay"), ".0%"),
    "first_day": (N_("First day"), ".3g"),
    "last_day": (N_("Last day"), ".3g"),
}


def orders(counts: OrderCounts) -> Blocks:
    rows = [(_(ORDER_LINES[key]), count) for key, count in asdict(counts).items()]
    caption = _("From order lines to the days of each treatment unit. Overlaps count once.")
    yield Table.of("orders", pd.DataFrame(rows, columns=[_("Order lines"), _("Count")]), caption)


def sample(most_rows: int) -> Blocks:
    yield _("The paper's network trains on at most {rows:,} rows of each fold.", rows=most_rows)


def forecast(errors: Mapping[str, Interval], cohort: Cohort, units: list[str]) -> Blocks:
    yield Heading(_("Forecast and hindsight"))
    if "admission" not in errors:
        yield _("To learn the error of a forecast, list the inputs that are known at admission under admission_inputs.")
    if units:
        yield _(
            "Days of treatment are known only at discharge. With them a model describes a stay that is over, so the "
            "error from all inputs is not that of a forecast."
        )
    label = _("Mean absolute error, {unit}", unit=unit_name(cohort.spec))
    table = pd.Series({_(INPUTS[name]): error for name, error in errors.items()}, name=label).to_frame()
    figure = forest(table, label)
    figure.axes[0].set_xlim(left=0)
    caption = _(
        "The error on held-out patients as more becomes known, with 95% confidence intervals. Where there are inputs "
        "to weigh, regression weighs them."
    )
    yield Chart("by-inputs", figure, caption, _("Dots and whiskers of mean absolute error for each set of inputs."))
    yield Table.of("by-inputs", table.rename_axis(_("Predicting from")), caption, ".2f")


def overstays(found: Overstays, cohort: Cohort) -> Blocks:
    yield _(
        "In {above:,} of the {rows:,} rows, the outcome lies above the {coverage:.0%} prediction interval that could "
        "have been given at admission. Judged by models that had not seen the patient, the share is {share:.0%}. Such "
        "an interval is made to miss some outcomes, so these are rows to review, not failures. To see which they are, "
        "run medbp predict on the table.",
        above=found.stays,
        rows=len(cohort),
        coverage=PREDICTION_COVERAGE,
        share=found.held_out,
    )
    if not cohort.spec.admission_inputs:
        yield _("That interval is the same for everyone, as the spec names no admission_inputs.")


def course(table: pd.DataFrame, cohort: Cohort) -> Blocks:
    yield Heading(_("For the pathway manager"))
    if cohort.orders is None:
        yield _(
            "Without [orders], an input counts as a treatment unit if its values could be days within the stay. "
            "Ignore any below that is something else."
        )
    labels = {column: _(label) for column, (label, _format) in COURSE.items()}
    yield Table.of(
        "course",
        table.rename(index=cohort.spec.label, columns=labels).rename_axis(_("Treatment unit")),
        _("The typical course of each treatment unit: medians among the stays that have it."),
        {_(label): spec for label, spec in COURSE.values()},
    )
    if table["given"].isna().any():
        yield _("A unit given to under {fewest} patients is not described.", fewest=FEWEST_PATIENTS)


def shortening(changes: pd.DataFrame, cohort: Cohort) -> Blocks:
    if not any(np.isfinite(limits(changes[column])[0]).any() for column in changes):
        yield _("No change in stay is shown for a shorter unit, as too few complete rows bear on it.")
        return
    labels = {"all_inputs": _("All other inputs equal"), "without_nursing": _("Nursing days left out")}
    table = changes.rename(index=cohort.spec.label, columns=labels)
    caption = _(
        "The difference in stay, in {unit}, where a treatment unit is one day shorter. It comes from linear regression "
        "on complete rows, with 95% confidence intervals, and is an association, not an effect.",
        unit=unit_name(cohort.spec),
    )
    if len(table) <= MOST_UNITS_DRAWN:
        figure = forest(table, _("Difference in stay, {unit}", unit=unit_name(cohort.spec)), reference=0)
        yield Chart("shortening", figure, caption, _("Dots and whiskers of the difference in stay for each unit."))
    yield Table.of("shortening", table.rename_axis(_("One day less of")), caption, "+.2f")
    yield _(
        "A longer stay leaves time for more days of treatment, and a sicker patient needs more of both. These "
        "figures do not say that stopping a treatment sooner would send anyone home sooner."
    )
