"""What the error means: the ladder of inputs, and the conditions under which the paper's error appears."""

from collections.abc import Mapping

import pandas as pd

from medbp.evaluation.validation import Validation
from medbp.metrics.intervals import Interval
from medbp.replication import Replication
from medbp.report.charts import forest
from medbp.studies.pathway.units import time_unit

RUNGS = {
    "median": "The median stay alone",
    "first_day": "Units ordered on day 1",
    "admission": "Admission-time inputs",
    "without_nursing": "All inputs but nursing days",
    "all_inputs": "All inputs",
    "copy_nursing": "Copying the nursing days",
}
DATA = {"recorded": "As recorded", "simulated": "Simulated: nursing = stay"}
MODELS = {"published": "Plain back-propagation", "marquardt": "Levenberg-Marquardt", "linear": "Least squares"}


def show_hindsight(report: Replication, units: list[str]) -> None:
    if units:
        report.say(
            f"Days of treatment, which {len(units):,} input(s) appear to count, are known only at discharge. "
            "With them a model describes a stay that is over, so these errors are not those of a forecast."
        )


def show_ladder(report: Replication, validation: Validation, rungs: Mapping[str, Interval]) -> None:
    cohort = report.cohort
    gain = validation.comparison.difference("paper_network", minus="baseline")
    report.record("ladder", {"mae": rungs, "paper_minus_median": gain})
    report.section("What the error means")
    label = f"Held-out MAE in {time_unit(cohort)}"
    table = pd.Series(rungs, name=label).rename(RUNGS).to_frame()
    figure = forest(table, label)
    figure.axes[0].set_xlim(left=0)
    report.figure(
        "ladder",
        figure,
        "The error as more becomes known, on the same folds, with 95% intervals. Where a rung has inputs to "
        "weigh, linear regression weighs them. Days of treatment are known only at discharge.",
        "Dots and whiskers of mean absolute error, one row for each set of inputs.",
    )
    report.table("ladder", table.rename_axis("Predicting from"), "The same ladder in numbers.", ".2f")
    if cohort.spec.nursing is None:
        report.say("The spec names no input as nursing, so the rungs and the simulation that need one are skipped.")


def show_conditions(report: Replication, found: Mapping[str, pd.DataFrame], times: int, target: float) -> None:
    report.record("conditions", {"times": times, **found})
    labels = {"median": "Median error", "worst": "Worst error", "all_within": f"All within {target:.1%}"}
    rows = pd.concat({DATA[data]: table.rename(MODELS) for data, table in found.items()}, names=["Data", "Fitted by"])
    table = rows.assign(**{column: [each.estimate for each in rows[column]] for column in ("median", "worst")})
    simulated = " In the simulated rows, the nursing days were overwritten with the stay." * ("simulated" in found)
    report.table(
        "conditions",
        table.rename(columns=labels).reset_index(),
        f"Relative test error under the paper's split, as the median of {times:,} reruns, and the share of reruns "
        f"with every test stay within {target:.1%}.{simulated}",
        dict(zip(labels.values(), (".2%", ".2%", ".0%"), strict=True)),
    )
