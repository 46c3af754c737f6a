"""The bladder paper's tables and figures, with ours beside them."""

from collections.abc import Mapping
from dataclasses import astuple

import numpy as np
import pandas as pd

from medbp.cohort import Cohort
from medbp.language import _
from medbp.metrics.catalogue import METRICS
from medbp.metrics.two_by_two import TwoByTwo
from medbp.report.blocks import Blocks, Chart, Heading, Table
from medbp.report.charts import network_diagram, rerun_histograms, training_curves
from medbp.report.patients import ROW_SPLIT
from medbp.studies.bladder.experiment import LEAST_REFERENCE, RATES, Reruns, Run

MEASURES = {
    "training_accuracy": "Training accuracy",
    "accuracy": "Test accuracy",
    "sensitivity": "Test sensitivity",
    "specificity": "Test specificity",
    "reference_accuracy": "Accuracy in the larger test",
    "sensitivity_miss": "Gap between the two tests, sensitivity",
    "specificity_miss": "Gap between the two tests, specificity",
}
INTERVALS = "The 95% intervals allow for chance in the reruns, and hold for this table alone."


def design(run: Run, cohort: Cohort) -> Blocks:
    network, training, test = run.network, run.training, run.test
    yield Heading("As published")
    yield (
        f"Each run draws {training.cases} cases and {training.controls} controls to train on, and {test.cases} and "
        f"{test.controls} to test on. The network has {len(network.weights_):,} weights."
    )
    if cohort.patients < len(cohort):
        yield ROW_SPLIT
    yield Chart(
        "network",
        network_diagram(network.network_.sizes(), ["inputs", f"{network.activation} nodes", "linear output"]),
        "Our version of the paper's Figure 1. An output above 0.5 is a positive result.",
        "Three columns of nodes, each joined to every node of the next column.",
    )


def one_run(runs: Mapping[str, Run], training: TwoByTwo, test: TwoByTwo) -> Blocks:
    """`training` and `test` are the paper's counts."""
    ours = {f"Ours, {name}": run for name, run in runs.items()}
    trained = {"Paper": training} | {name: run.training for name, run in ours.items()}
    tested = {"Paper": test} | {name: run.test for name, run in ours.items()}
    yield Table.of("training", _counts(trained), "The paper's Table 1 beside one run of ours: the training rows.")
    yield Table.of("test", _counts(tested), "The same networks on their test rows.")
    rates = pd.DataFrame({whose: table.rates() for whose, table in tested.items()})
    rates.index = pd.Index([METRICS[name].label for name in rates.index], name="Test result")
    yield Table.of("rates", rates, "The test results of one run, with exact 95% intervals.", ".1%")
    goal = next(iter(runs.values())).network.goal
    yield Chart(
        "training-curves",
        training_curves({name: run.network.history_ for name, run in runs.items()}, goal),
        "Training error in that run, from the same split and the same starting weights.",
        "Training error by epoch, one panel for each trainer, with the goal as a dotted line.",
    )


def _counts(tables: Mapping[str, TwoByTwo]) -> pd.DataFrame:
    calls = ["Cases called positive", "Cases called negative", "Controls called positive", "Controls called negative"]
    return pd.DataFrame({whose: astuple(table) for whose, table in tables.items()}, pd.Index(calls, name="Rows"))


def reruns(found: Reruns, many: Mapping[str, pd.DataFrame], training: TwoByTwo, test: TwoByTwo) -> Blocks:
    """`many` holds the reruns of the networks to show."""
    yield Heading("The same experiment, many times")
    paper = test.estimates() | {"training_accuracy": training.estimates()["accuracy"]}
    table = found.means.loc[list(many), list(MEASURES)].T.add_prefix("Ours, ")
    table = table[table.map(lambda mean: np.isfinite(mean.estimate)).any(axis=1)]
    table.insert(0, "Paper", pd.Series(paper))
    caption = f"Means over {found.times:,} reruns, each with a new split and new starting weights. {INTERVALS}"
    yield Table.of("readings", table.rename(index=MEASURES).rename_axis("Result"), caption, ".1%")
    if "reference_accuracy" not in table.index:
        yield (
            "There is no larger test to hold these results against. That needs an external table with the same "
            f"inputs, or rows to spare, with at least {LEAST_REFERENCE} cases and {LEAST_REFERENCE} controls."
        )
    for name, runs in many.items():
        yield Chart(
            f"reruns-{name}",
            rerun_histograms(
                {MEASURES[rate]: runs[rate] for rate in RATES}, {MEASURES[rate]: paper[rate] for rate in RATES}
            ),
            f"The test results of {found.times:,} reruns with {name}. Both are at least the paper's in "
            f"{found.as_good[name]:.0%} of them.",
            "Histograms of test sensitivity and specificity over the reruns, with the paper's figures as dashed lines.",
        )


def remedies(found: Reruns, labels: Mapping[str, str]) -> Blocks:
    """`labels` describes the networks that are no mere change of trainer."""
    first, *others = found.gain
    table = pd.DataFrame({"Training accuracy": found.means["training_accuracy"], "Gain": found.gain}).loc[others]
    table.index = pd.Index([labels.get(name, f"Trained by {name}") for name in others], name="Change")
    caption = (
        f"What each change to the network trained by {first} gains in accuracy on new patients, over the same "
        f"{found.times:,} splits. The larger test is used where there is one. {INTERVALS}"
    )
    yield Table.of("remedies", table, caption, {"Training accuracy": ".1%", "Gain": "+.1%"})


def shuffled(found: Reruns) -> Blocks:
    table = found.means[["training_accuracy", "accuracy"]].rename(columns=MEASURES).rename_axis("Trainer")
    caption = f"With the diagnoses shuffled at random, so that there is nothing to learn: means of {found.times} runs."
    yield Table.of("shuffled", table, f"{caption} {INTERVALS}", ".1%")


def fewer_epochs(affordable: int) -> Blocks:
    yield _("To save time, the paper's network was given at most {epochs:,} epochs.", epochs=affordable)
