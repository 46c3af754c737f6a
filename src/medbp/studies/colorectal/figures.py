"""The colorectal paper's comparisons as tables and figures, with its numbers beside ours."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from medbp.evaluation.tasks import Estimator
from medbp.report.blocks import Blocks, Chart, Heading, Table, show
from medbp.report.charts import band, rerun_histograms
from medbp.report.style import GREY, legend_above, model_mark, new_figure
from medbp.studies.colorectal.experiment import NETWORK, Contest, Draws, TrainingFit
from medbp.studies.colorectal.records import Records

MODELS = {
    NETWORK: "Paper's network",
    "cox": "Cox regression",
    "logistic": "Logistic regression",
    "none": "No predictors",
    "l1": "L1 penalty in place of L2",
    "no_penalty": "No penalty",
    "random_start": "Random starting weights",
    "no_validation": "No validation set",
    "plain": "Plain network",
    "censored": "Network that allows for censoring",
}
MARKS = {NETWORK: "paper_network", "cox": "regression", "logistic": "regression", "censored": "tuned_network"}
MEASURES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1", "mse": "MSE, months²"}
RATIO = "Ratio of MSEs"
FORMATS = dict.fromkeys(MEASURES.values(), ".1%") | {MEASURES["mse"]: ",.0f", RATIO: ".2f"}
MOST_COLUMNS_LISTED = 25


def label(model: str) -> str:
    return MODELS.get(model, model)


def cleaning(table: pd.DataFrame, records: Records) -> Blocks:
    yield Heading("As published")
    yield (
        f"This experiment uses one row for each of {len(records):,} patients. The network takes {table['kept'].sum()} "
        f"of {len(table):,} columns, and its second output predicts {records.event}."
    )
    if not table["kept"].all():
        yield (
            "As in the paper, the columns are chosen before the patients are split. That flatters every model here, "
            "and greatly if there are many to choose from. The validated comparison is free of it."
        )
    labels = {"missing": "Missing", "winsorised": "Winsorised", "gain": "Information gain, bits", "kept": "Kept"}
    shown = table.head(MOST_COLUMNS_LISTED).rename(columns=labels).rename_axis("Column")
    caption = f"The paper's cleaning, for the {len(shown)} columns that say most about death during follow-up."
    yield Table.of("cleaning", shown, caption, {"Missing": ".0%"})


def models(found: Contest, network: Estimator, records: Records, facts: Mapping[str, Any]) -> Blocks:
    yield Heading("The network against regression")
    yield (
        f"The network has {sum(network.hidden)} {network.activation} hidden nodes. It is trained by "
        f"{network.trainer} for {network.max_epochs:,} epochs at most, with an L2 penalty of {network.l2:g}."
    )
    paper = pd.DataFrame(facts["test_set"]).T.rename(index=lambda model: f"{label(model)}, as printed")
    ours = found.test_set.filter(list(facts["test_set"]), axis=0).rename(index=lambda model: f"{label(model)}, our run")
    caption = (
        f"The paper's section 4.3, and one run of ours with a test set of {found.test_patients} patients. Our "
        f"percentages concern {records.event}. MSE is the mean squared error of the survival time."
    )
    yield _table("test-set", pd.concat([ours, paper]).sort_index(), caption)
    caption = (
        f"Every patient tested, in {found.repeats} × five folds, with 95% intervals. The percentages concern "
        f"{records.event}. MSE is the mean squared error of the survival time, taking last contact as death."
    )
    yield _table("published-models", found.scores, caption)
    leads = found.lead.T.rename(index=MEASURES | {"mse": "MSE, as a ratio"}, columns=label)
    caption = (
        "The lead of the paper's network over the model in each column: its percentage minus the other's, and its MSE "
        "divided by the other's. A positive difference or a ratio below 1 favours the network. The 95% intervals also "
        "cover how much one trained network differs from the next."
    )
    formats = dict.fromkeys(leads.index, "+.1%") | {"MSE, as a ratio": ".2f"}
    yield Table.of("leads", leads.rename_axis("Measure"), caption, formats)


def sizes(found: Mapping[int, Draws], records: Records, facts: Mapping[str, Any]) -> Blocks:
    """`found` has those of the paper's sample sizes that the records can supply."""
    yield Heading("At the paper's sample sizes")
    if skipped := [size for size in facts["sizes"] if int(size) not in found]:
        yield f"This run has too few patients for the paper's experiments on {' and '.join(skipped)}."
    rows, leads, printed_leads = [], {}, {}
    for size, draws in found.items():
        printed = facts["sizes"][str(size)]
        for rival in draws.lead.index.intersection(list(printed)):
            for name, theirs in printed[rival].items():
                network = printed[NETWORK][name]
                what, lead, style = (
                    ("Ratio of MSEs", network / theirs, ".2f")
                    if name == "mse"
                    else (f"Lead in {name}", network - theirs, "+.1%")
                )
                rows.append([size, label(rival), what, show(lead, style), show(draws.lead[name][rival], style)])
            title = f"{size} patients, against\n{label(rival)}"
            leads[title] = draws.each_lead.loc[[rival], "accuracy"].round(2)
            printed_leads[title] = printed[NETWORK]["accuracy"] - printed[rival]["accuracy"]
    if not rows:
        return
    times = found[min(found)].times
    yield Table.of(
        "sizes",
        pd.DataFrame(rows, columns=["Patients", "Network against", "Measure", "The paper", "Ours"]),
        f"The paper's sections 5.1 and 5.2, beside our mean over {times} random samples of each size. Its 95% interval "
        "covers the luck of drawing from this table. A ratio below 1 favours the network.",
    )
    yield Chart(
        "size-draws",
        rerun_histograms(leads, printed_leads),
        f"The network's lead in accuracy for {records.event}, in each of {times} random samples of the paper's sizes.",
        "Histograms of the network's lead in accuracy, with the paper's lead as a dashed line.",
    )


def training_fit(found: TrainingFit) -> Blocks:
    figure, axes = new_figure()
    observed, names = found.curves.index, MODELS | {"logistic": "Linear regression"}
    axes.plot(observed, observed, color=GREY, linestyle=":", label="A perfect fit")
    for model, fitted in found.curves.items():
        style = model_mark(MARKS.get(model, model))
        axes.plot(observed, fitted, label=f"{names.get(model, model)}: R² {found.r2[model]:.2f}", **style)
    axes.set(xlabel="Time observed, months", ylabel="Time fitted, months")
    legend_above(figure, columns=2)
    yield Chart(
        "training-fit",
        figure,
        f"Fitted against observed times, for the {found.patients} patients on whom each model was trained. Each point "
        f"is the mean of a group of patients over {found.times} random samples. R² is the share of the variation in "
        "time that the model gives back, with its 95% interval."
        + " The plain network has no penalty, search for starting weights or validation set."
        * ("plain" in found.r2),
        "Fitted against observed months, with a line for each model and the diagonal of a perfect fit.",
    )


def variants(name: str, found: Contest, heading: str) -> Blocks:
    yield Heading(heading)
    table = found.scores[["accuracy", "mse"]].assign(**{RATIO: found.lead["mse"]})
    caption = (
        f"{heading}, on the same folds, with 95% intervals. The last column divides the mean squared error (MSE) of "
        "the paper's network by that of the row: below 1, the paper's choice is the better."
    )
    yield _table(name, table, caption)


def harder_data(found: Mapping[str, Contest], labels: Mapping[str, str], records: Records) -> Blocks:
    yield Heading("Harder data, simulated")
    rows = {
        labels.get(name, name): dict(each.scores["accuracy"].rename(label))
        | {f"Network minus {label(model).lower()}": each.lead["accuracy"][model] for model in each.lead.index[:1]}
        for name, each in found.items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("Table")
    caption = (
        f"Accuracy for {records.event} after simulated changes to the table, with 95% intervals. The added inputs are "
        "noisy copies of real ones, and all are kept. Every model has its gaps filled by the paper's cleaning."
    )
    yield Table.of("harder-data", table, caption, {name: "+.1%" if "minus" in name else ".0%" for name in table})


def censoring(lives: pd.DataFrame, limit: float) -> Blocks:
    yield Heading("What ignoring censoring does")
    figure, axes = new_figure()
    for model in lives:  # Cox regression and the network that allows for censoring coincide, so both must show through
        style = {"markersize": 10 if model == "cox" else 4.5, "linestyle": "--" if model == "censored" else "-"}
        band(axes, lives.index, lives[model], label=label(model), **model_mark(MARKS[model]), **style)
    axes.set(xlabel="Patients lost to follow-up (simulated), %", ylabel="Mean predicted life, months", ylim=(0, None))
    axes.set_xticks(lives.index)
    legend_above(figure)
    yield Chart(
        "censoring",
        figure,
        f"Simulated loss to follow-up within {limit / 2:g} months: the lives are the same, and only less of them is "
        f"seen. The two survival models give the mean life up to {limit:g} months. Bands are 95% intervals of the mean "
        "over reruns.",
        "Mean predicted life against the share of patients lost to follow-up, a line for each of three models.",
    )


def _table(name: str, frame: pd.DataFrame, caption: str) -> Table:
    return Table.of(name, frame.rename(index=label, columns=MEASURES).rename_axis("Model"), caption, FORMATS)
