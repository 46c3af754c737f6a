"""What the diabetes paper leaves open: other trainers, sizes and codings, and whom the network mistakes."""

import pandas as pd

from medbp.evaluation.comparison import Comparison
from medbp.metrics.intervals import UNDEFINED
from medbp.replication import Replication
from medbp.report.style import BLUE, GREY, legend_above, model_label, new_figure
from medbp.studies.diabetes.variants import judge_sizes


def show_race(report: Replication, race: pd.DataFrame) -> None:
    """Times differ from run to run, so they are drawn and never written."""
    by_trainer = race.groupby("trainer", sort=False)
    table = by_trainer.agg(
        {"reached": "sum", "epochs": "median", "evaluations": "median", "accuracy": "mean", "seconds": "median"}
    )
    figure, panels = new_figure(2, height=2.9, sharey=True)
    always = (table["reached"] == by_trainer.size()).to_numpy()
    measures = {"Evaluations": table["evaluations"], "Processor time, ms": 1000 * table["seconds"]}
    for axes, (label, values) in zip(panels, measures.items(), strict=True):
        for name, rows, colour in (("Reached the error", always, BLUE), ("Fell short in some fold", ~always, GREY)):
            if rows.any():
                axes.barh(rows.nonzero()[0], values[rows], color=colour, label=name)
        axes.set_yticks(range(len(table)), table.index)
        axes.set(xlabel=label, ylim=(len(table) - 0.5, -0.5))
        axes.grid(axis="y", visible=False)
    legend_above(figure)
    report.section("Trainers, sizes and codings")
    report.figure(
        "trainers",
        figure,
        "The work that each trainer does to match conjugate gradient's training error, or before it gives up: medians "
        "of three folds. The times are those of the machine that made this page.",
        "Bars of evaluations and of processor time for each trainer.",
    )
    table = table.drop(columns="seconds")
    report.record("trainers", table)
    labels = {"reached": "Folds reached", "epochs": "Epochs", "evaluations": "Evaluations", "accuracy": "Test accuracy"}
    report.table(
        "trainers",
        table.rename(columns=labels).rename_axis("Trainer"),
        "The same race. An evaluation is one pass over the training rows; trainlm's Jacobian counts as one, although "
        "it costs far more.",
        {"Epochs": ",.0f", "Evaluations": ",.0f", "Test accuracy": ".1%"},
    )


def show_sizes(report: Replication, comparison: Comparison) -> None:
    sizes, paper = judge_sizes(comparison), next(iter(comparison.predictions))
    report.record("sizes", sizes)
    labels = {
        "weights": "Weights",
        "evaluations": "Evaluations",
        "accuracy": "Accuracy",
        "auc": "AUC",
        "gain": f"AUC minus {paper}'s",
    }
    table = sizes.table.assign(gain=sizes.table["gain"].where(sizes.table.index != paper, UNDEFINED))
    report.table(
        "sizes",
        table.rename(columns=labels).rename_axis("Hidden layers"),
        f"Other layer sizes, cross-validated on {len(comparison.y):,} rows, with 95% intervals. Evaluations are those "
        "needed to reach the training error that every size reaches.",
        {"Evaluations": ",.0f", "Accuracy": ".1%", labels["gain"]: "+.3f"},
    )


def show_grades(report: Replication, grades: pd.DataFrame) -> None:
    report.record("grades", grades)
    labels = {"binary": "0/1", "graded": "Graded", "gain": "Graded minus 0/1"}
    report.table(
        "grades",
        grades.rename(index=model_label, columns=labels).rename_axis("Model"),
        "Cross-validated AUC on the most frequent inputs, coded as 0/1 and with their grades or measured values, with "
        "95% intervals.",
        {labels["gain"]: "+.3f"},
    )
