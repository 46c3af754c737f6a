"""Simulated hardships, survival by risk group, and death before recurrence."""

from collections.abc import Mapping

import pandas as pd

from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.evaluation.validation import Validation
from medbp.metrics.intervals import Interval
from medbp.report.charts import as_percent, band
from medbp.report.report import Report
from medbp.report.style import BLUE, GREY, MODEL_LABELS, MODEL_STYLES, VERMILION, legend_above, new_figure
from medbp.report.validated import MAIN
from medbp.studies.colorectal.competing import CompetingEvents
from medbp.studies.colorectal.experiment import Repeated
from medbp.studies.colorectal.labels import MODELS, event

LIFE_STYLES = {  # the first two usually coincide, so both must show through
    "cox": MODEL_STYLES["regression"] | {"label": "Cox regression", "markersize": 10},
    "bp_survival": MODEL_STYLES["tuned_network"] | {"label": "Network with a censored loss", "linestyle": "--"},
    "network": MODEL_STYLES["paper_network"] | {"label": "Paper's network"},
}
GROUP_STYLES = {
    "low": {"color": BLUE, "linestyle": "-"},
    "middle": {"color": GREY, "linestyle": "--"},
    "high": {"color": VERMILION, "linestyle": "-."},
}


def show_stress(report: Report, runs: Mapping[str, Repeated], labels: Mapping[str, str]) -> None:
    report.section("Harder data, simulated")
    rows = {
        name: dict(each.table["accuracy"][["network", "cox", "logistic"]])
        | {"lead": each.difference("network", "logistic", "accuracy")}
        for name, each in runs.items()
    }
    report.record("published.stress", rows)
    table = pd.DataFrame.from_dict(rows, orient="index")
    report.table(
        "stress",
        table.rename(index=labels, columns=MODELS | {"lead": "Network minus logistic"}).rename_axis("Table"),
        f"Held-out accuracy for {event(report)} with simulated additions, and 95% intervals. The added inputs are "
        "noisy copies of real ones and bypass selection. Gaps are made before the cleaning, and noise after it.",
        {"Network minus logistic": "+.0%"} | dict.fromkeys(MODELS.values(), ".0%"),
    )


def show_censoring(report: Report, lives: pd.DataFrame, limit: float) -> None:
    report.section("What ignoring censoring does")
    whole, short = lives.iloc[0], lives.iloc[-1]
    report.record("published.censoring", {"whole": whole, "short": short, "share": lives.index[-1], "table": lives})
    figure, axes = new_figure()
    for model, style in LIFE_STYLES.items():
        band(axes, lives.index, lives[model], **style)
    axes.set(xlabel="Patients lost to follow-up (simulated)", ylabel="Mean predicted life, months", ylim=(0, None))
    axes.set_xticks(lives.index)
    as_percent(axes.xaxis)
    legend_above(figure)
    report.figure(
        "censoring",
        figure,
        f"Simulated loss to follow-up within {limit / 2:g} months: the lives are the same, and only less of them is "
        f"seen. The two survival models give the mean life up to {limit:g} months. Bands: the middle 95% of reruns.",
        "Mean predicted life against the share of patients lost to follow-up, a line for each of three models.",
    )
    report.say(
        f"With {lives.index[-1]:.0%} of patients lost, the paper's network goes from {whole['network'].estimate:.0f} "
        f"to {short['network'].estimate:.0f} months, and Cox regression from {whole['cox'].estimate:.0f} to "
        f"{short['cox'].estimate:.0f}."
    )


def show_curve_source(report: Report) -> None:
    report.say(
        "The paper's network gives no survival curve. Here its curve comes from a one-variable Cox fit to its "
        "training predictions, and its cleaning is fitted inside each fold, with information gain about the endpoint."
    )


def show_risk_groups(
    report: Report, validation: Validation, curves: Mapping[str, pd.DataFrame], name: str = MAIN
) -> None:
    """Survival curves fall, as Kaplan and Meier's do. With a competing event, cumulative incidences rise."""
    cohort, endpoint = validation.cohort, "the event" if name == MAIN else name
    falling = not cohort.competing_events
    report.record(f"{name}.risk_by_group", {model: curve.iloc[-1] for model, curve in curves.items()})
    figure, panels = new_figure(2, height=3.1, sharey=True)
    for axes, (model, curve) in zip(panels, curves.items(), strict=True):
        for group in curve:
            shown = curve[group].map(Interval.complement) if falling else curve[group]
            band(axes, curve.index, shown, label=f"{group.capitalize()} risk", **GROUP_STYLES[group])
        axes.set(title=MODEL_LABELS[model], xlabel=str(cohort.spec.outcome.unit).capitalize(), ylim=(0, 1.02))
    panels[0].set_ylabel(f"Free of {endpoint}" if falling else f"Cumulative incidence of {endpoint}")
    as_percent(panels[0].yaxis)
    legend_above(figure)
    report.figure(
        "risk-groups" if name == MAIN else f"{name}-risk-groups",
        figure,
        f"{'Kaplan-Meier' if falling else 'Aalen-Johansen'} estimates by thirds of held-out risk of {endpoint}"
        f"{validation.task.when}, with 95% bands, at evenly spaced times. They are weighted if censoring depends on "
        f"the inputs. A curve ends when fewer than {FEWEST_PATIENTS} patients remain.",
        "Three curves with bands, for low, middle and high risk, in a panel for each model.",
    )


def show_competing_events(report: Report, validation: Validation, found: CompetingEvents, name: str = MAIN) -> None:
    report.record(f"{name}.competing", found)
    if found.count:
        first, event = ("had the competing event", "the event") if name == MAIN else ("died", name)
        report.say(
            f"In {found.count:,} row(s) the patient {first} first, after which {event} cannot happen. Every risk here "
            f"allows for that: it is a cumulative incidence, the share of all patients who have {event}. For the whole "
            f"cohort, the risk{validation.task.when} is {found.risk:.1%} (Aalen-Johansen). Counting those patients as "
            f"censored would give {found.risk_if_censored:.1%} (one minus Kaplan-Meier), and the as-published arm "
            f"counts them as free of {event}."
        )
