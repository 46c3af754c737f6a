"""The bladder paper's own experiment: one run, its reruns, and its explanations for the errors."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from medbp.metrics.catalogue import METRICS
from medbp.metrics.intervals import UNDEFINED
from medbp.metrics.two_by_two import MARGIN, TwoByTwo, patients_needed
from medbp.replication import Replication
from medbp.report.charts import network_diagram, rerun_histograms, training_curves
from medbp.report.patients import ROW_SPLIT
from medbp.studies.bladder.experiment import LEAST_REFERENCE, STARTS, Experiment, Run, as_good_as, misses, summarise

RATES = {"sensitivity": "Sensitivity", "specificity": "Specificity"}
REMEDIES = {
    "paper": "As published",
    "best_start": f"Best fit of {STARTS} starts",
    "hidden_3": "3 hidden nodes",
    "stop_early": "Validation stopping",
    "traingdm": "traingdm, the paper's rate and momentum",
}
STOPS = {
    "goal": "reached the goal",
    "max_epochs": "ran out of epochs",
    "diverged": "diverged",
    "min_gradient": "came to rest short of the goal",
    "max_mu": "came to rest short of the goal",
}


def show_design(report: Replication, run: Run) -> None:
    cohort, layers, training, test = report.cohort, run.network.network_.sizes(), run.training, run.test
    rows, columns = training.cases + training.controls, cohort.X.shape[1]
    report.section("As published")
    report.say(
        f"Each run trains on {training.cases} cases and {training.controls} controls, and tests on {test.cases} and "
        f"{test.controls}. The network has {len(run.network.weights_):,} weights for these {rows} training rows."
    )
    if rows + test.cases + test.controls < len(cohort):
        report.say("A group that is larger than the paper's is sampled down to the paper's size, anew in each run.")
    if layers[0] < columns:
        report.say(
            f"The {columns:,} input columns are cut to the {layers[0]} that correlate most with the diagnosis, here "
            "and in every validated model. Only training rows make that choice."
        )
    if report.cohort.patients < len(report.cohort):
        report.say(ROW_SPLIT)
    report.figure(
        "network",
        network_diagram(layers, ["inputs", "logistic nodes", "linear output"]),
        "Our version of the paper's Figure 1. An output above 0.5 is a positive result.",
        "Three columns of nodes, each joined to every node of the next column.",
    )


def show_run(report: Replication, run: Run, facts: Mapping[str, Any]) -> None:
    training = {"Paper": TwoByTwo(**facts["training"]), "Ours": run.training}
    test = {"Paper": TwoByTwo(**facts["test"]), "Ours": run.test}
    report.record("published.run", {"training": run.training, "test": run.test, "rates": run.test.rates()})
    report.table("training", _counts(training), "The paper's Table 1 beside one seeded run: the training rows.")
    report.table("test", _counts(test), "The same networks on their test rows.")
    rates = pd.DataFrame({whose: table.rates() for whose, table in test.items()})
    rates.index = pd.Index([METRICS[name].label for name in rates.index], name="Test result")
    report.table("rates", rates, "The test results, with exact 95% intervals.", ".1%")


def _counts(tables: Mapping[str, TwoByTwo]) -> pd.DataFrame:
    rows = []
    for whose, table in tables.items():
        counts = list(asdict(table).values())
        for group, called in (("cases", counts[:2]), ("controls", counts[2:])):
            rows.append([f"{whose}: {group}", *(f"{each} ({each / sum(called):.1%})" for each in called)])
    return pd.DataFrame(rows, columns=["Group", "Called positive", "Called negative"])


def show_trainers(report: Replication, runs: Mapping[str, Run]) -> None:
    networks = {name: run.network for name, run in runs.items()}
    report.record("published.trainers", {name: run.measures() for name, run in runs.items()})
    histories = {name: network.history_ for name, network in networks.items()}
    report.figure(
        "training-curves",
        training_curves(histories, networks["trainlm"].goal),
        "Training error from one split and one set of starting weights. The paper's learning rate and momentum act "
        "only under traingdm.",
        "Training error by epoch, one panel for each trainer, with the goal as a dotted line.",
    )
    report.say(
        " ".join(
            f"With {name}, training {STOPS[network.stop_reason_]} at epoch {network.n_epochs_:,}."
            for name, network in networks.items()
        )
    )


def show_reruns(report: Replication, reruns: pd.DataFrame, facts: Mapping[str, Any]) -> None:
    paper, found = TwoByTwo(**facts["test"]), summarise(reruns)
    as_good = as_good_as(reruns, paper)
    report.record("published.reruns", found | {"as_good": as_good})
    figure = rerun_histograms(
        {label: reruns[rate] for rate, label in RATES.items()},
        {label: paper.estimates()[rate] for rate, label in RATES.items()},
    )
    report.figure(
        "reruns",
        figure,
        f"The whole experiment {len(reruns):,} times, each with a new split and new starting weights.",
        "Histograms of test sensitivity and specificity over the reruns, with the paper's figures as dashed lines.",
    )
    report.say(
        f"The median and middle 95% of reruns are {found['sensitivity']:.0%} for sensitivity and "
        f"{found['specificity']:.0%} for specificity. Both are at least the paper's in {as_good:.0%} of reruns."
    )


def show_truth(report: Replication, experiment: Experiment, reruns: pd.DataFrame) -> None:
    """How far the small test lands from a large one, and how large a test would have to be."""
    missed = misses(reruns)
    if missed.empty:
        report.say(
            "The test results are not held against a larger test. That needs an external table with the same inputs, "
            f"or rows to spare, with at least {LEAST_REFERENCE} cases and {LEAST_REFERENCE} controls."
        )
    else:
        typical, close = missed.abs().mean(), (missed.abs() <= MARGIN).mean()
        report.record("published.truth", pd.DataFrame({"mean_miss": typical, "within_margin": close}))
        source = "the external table" if experiment.external else "the patients whom that rerun left unused"
        report.figure(
            "truth",
            rerun_histograms({f"{label}: small test minus large": missed[rate] for rate, label in RATES.items()}, {}),
            f"How far each rerun's test lands from the same network's result on {source}.",
            "Histograms of the error in test sensitivity and in test specificity over the reruns.",
        )
        report.say(
            f"On average the small test is {100 * typical['sensitivity']:.1f} points from the large one in "
            f"sensitivity, and {100 * typical['specificity']:.1f} points in specificity."
        )
    needed = {rate: patients_needed(reruns[rate].mean()) for rate in RATES}
    report.record("published.needed", needed)
    report.say(
        f"At the mean rates of these reruns, an exact interval of ±{100 * MARGIN:.0f} points needs "
        f"{needed['sensitivity']} test cases for sensitivity and {needed['specificity']} test controls for specificity."
    )


def show_shuffled(report: Replication, reruns: pd.DataFrame) -> None:
    found = summarise(reruns)
    report.record("published.shuffled", found)
    report.say(
        f"With the diagnoses shuffled at random (a simulation, {len(reruns)} times), accuracy is "
        f"{found['training_accuracy']:.0%} on the training rows and {found['accuracy']:.0%} on the test rows: the "
        "median and the middle 95%."
    )


def show_remedies(report: Replication, remedies: pd.DataFrame, times: int) -> None:
    report.record("published.remedies", remedies)
    labels = {
        "reached_goal": "Reached the goal",
        "training_accuracy": "Training accuracy",
        "held_out": "Held-out accuracy",
        "gain": "Gain",
    }
    table = remedies.assign(gain=remedies["gain"].where(remedies.index != "paper", UNDEFINED))
    report.table(
        "remedies",
        table.rename(index=REMEDIES, columns=labels).rename_axis("Network"),
        f"One change at a time, on the same {times} splits, judged on the larger test where there is one. The "
        "intervals cover the chance in the splits, on this table alone.",
        dict(zip(labels.values(), (".0%", ".1%", ".1%", "+.1%"), strict=True)),
    )
