"""The paper's comparisons of its network: with other models, at its sample sizes, and with variants of itself."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from medbp.metrics.intervals import spread
from medbp.replication import Replication
from medbp.report.blocks import show
from medbp.report.charts import rerun_histograms
from medbp.studies.colorectal.experiment import RIVALS, SCALES, Repeated, over_draws
from medbp.studies.colorectal.labels import FORMATS, MEASURES, MODELS, event

VARIANTS = {
    "network": "The paper's network",
    "l1": "L1 penalty",
    "l2": "L2 penalty",
    "restarts": "Best of random starts",
    "ga_pso": "Genetic and swarm start",
    "inside": "Cleaning inside the folds",
}
CHANGE = "Change in MSE"


def show_models(report: Replication, runs: Repeated, facts: Mapping[str, Any]) -> None:
    lead = {rival: {name: runs.difference("network", rival, name) for name in SCALES} for rival in RIVALS}
    better = max(("network", "svm"), key=lambda part: runs.table["accuracy"][part].estimate)
    fusion_gain = runs.difference("fusion", better, "accuracy")
    report.record("published.models", runs.table)
    report.record("published.lead", lead)
    report.record("published.fusion_gain", fusion_gain)

    report.section("The network against other models")
    paper = pd.DataFrame(facts["test_set"]).T.rename(index=lambda model: f"The paper: {MODELS[model]}")
    table = pd.concat([paper.map(show, format_spec=".1%"), runs.table[list(SCALES)].rename(index=MODELS)])
    caption = (
        f"The paper's section 4.3 above our held-out results, with 95% intervals: {len(runs.passes)} × five folds "
        f"for the network, Cox and logistic regression, and {len(runs.having('fusion'))} × for the rest. "
        f"Accuracy, recall and F1 concern {event(report)}; MSE and R² concern the time observed, and are not "
        "estimable for a model that predicts no time."
    )
    report.table("published-models", table.rename(columns=MEASURES).rename_axis("Model"), caption, FORMATS)
    report.say(
        f"The network's accuracy minus Cox's is {lead['cox']['accuracy']:+.1%}, and minus logistic regression's "
        f"{lead['logistic']['accuracy']:+.1%}. The fusion's minus that of its better part is {fusion_gain:+.1%}."
    )
    report.say(
        f"Cox's time is the mean life up to {runs.records.limit:g} months, and its call is a risk above 0.5 at the "
        "median follow-up of those without the event. The logistic row's time comes from linear regression. MSE treats "
        "last contact as death, which counts against Cox, the only model here that does not. Every fold is scored: a "
        "constant column has no effect, and one that separates the outcomes is bounded by a faint ridge or an "
        "iteration limit."
    )


def show_sizes(report: Replication, draws: Mapping[int, pd.DataFrame], facts: Mapping[str, Any]) -> None:
    """`draws` has those of the paper's sample sizes that the table can supply."""
    report.section("At the paper's sample sizes")
    found = {size: over_draws(table) for size, table in draws.items()}
    report.record("published.sizes", found)
    if skipped := [size for size in facts["sizes"] if int(size) not in draws]:
        report.say(f"The table is too small for the paper's experiments on {', '.join(skipped)} patients.")
    if not draws:
        return

    rows, leads, printed_leads = [], {}, {}
    for size, table in draws.items():
        printed = facts["sizes"][str(size)]
        for name in printed["network"]:
            style = FORMATS[MEASURES[name]]
            for model, figures in printed.items():
                ours = table[model][name]
                theirs = f"{figures[name]} (no unit)" if name == "mse" else show(figures[name], style)
                rows.append(
                    [size, MEASURES[name], MODELS[model], theirs, show(ours[0], style), show(spread(ours), style)]
                )
        rival = next(model for model in printed if model != "network")
        if "accuracy" in printed[rival]:
            label = f"Lead over {MODELS[rival]}, {size} patients"
            leads[label] = (table["network"]["accuracy"] - table[rival]["accuracy"]).round(2)
            printed_leads[label] = printed["network"]["accuracy"] - printed[rival]["accuracy"]
    smallest = found[min(found)]
    columns = ["Patients", "Measure", "Model", "The paper", "One run", "Median (middle 95%)"]
    caption = f"The paper's sections 5.1 and 5.2 beside {smallest['times']} random draws of each size."
    report.table("sizes", pd.DataFrame(rows, columns=columns), caption)
    report.figure(
        "sizes",
        rerun_histograms(leads, printed_leads),
        f"The network's lead in accuracy for {event(report)}, over draws of the paper's sizes.",
        "Histograms of the network's lead in accuracy, with the paper's lead as a dashed line.",
    )
    network = smallest["models"]["network"]
    report.say(
        f"With {min(found)} patients the network's accuracy is {network['training_accuracy']:.0%} on its own "
        f"training rows, and {network['accuracy']:.0%} on held-out rows."
    )


def show_hidden(report: Replication, runs: Repeated, chosen: int) -> None:
    """The models of `runs` are named by their hidden size."""
    report.section("Variants of the network")
    report.record("published.hidden.table", runs.table)
    table = runs.table[["accuracy", "mse", "training_r2"]].rename(columns=MEASURES).rename_axis("Hidden nodes")
    report.table("hidden-nodes", table, "Held-out accuracy and error by hidden size, with 95% intervals.", FORMATS)
    others = [size for size in runs.table.index if size != str(chosen)]
    if 0 < len(others) < len(runs.table):
        best = min(others, key=lambda size: runs.table["mse"][size].estimate)
        gap = runs.difference(str(chosen), best, "mse")
        report.record("published.hidden.chosen_minus_best", gap)
        report.say(f"The MSE of {chosen} nodes minus that of the best other size, {best}, is {gap:+,.0f} months².")


def show_variants(report: Replication, runs: Repeated, errors: pd.DataFrame) -> None:
    changes = {name: runs.difference(name, "network", "mse") for name in runs.table.index if name != "network"}
    table = runs.table.assign(mse_change=pd.Series(changes))
    search_gain = runs.difference("ga_pso", "restarts", "mse")
    report.record("published.variants", table)
    report.record("published.starts", {"errors": errors, "ga_pso_minus_restarts": search_gain})
    shown = table[["accuracy", "mse", "mse_change", "training_r2"]].rename(index=VARIANTS)
    report.table(
        "variants",
        shown.rename(columns=MEASURES | {"mse_change": CHANGE}).rename_axis("Variant"),
        "One change at a time, on the same folds, with 95% intervals. The change in MSE is paired.",
        FORMATS | {CHANGE: "+,.0f"},
    )
    report.table(
        "starts",
        errors.rename(index=VARIANTS, columns={"start": "Before training", "end": "After"}).rename_axis("Start"),
        "Training error on the scaled outputs: the median (middle 95%) over seeds. Both searches evaluate the "
        "error equally often.",
    )
    report.say(
        f"On held-out rows, the MSE after the genetic and swarm search minus that after the best of as many random "
        f"starts is {search_gain:+,.0f} months²."
    )
