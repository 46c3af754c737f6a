"""The survey's tables. None has over four columns, so that each fits a phone."""

from typing import Any

from survey_summary import CONTRASTS, GOOD_SLOPES, GROUPS, MODELS, summary

from medbp.metrics.catalogue import METRICS
from medbp.report.blocks import Table, show
from medbp.report.html import html

QUOTED_SIZES = (200, 2000, 20000)


def groups() -> str:
    pools = summary()["network"]["pools"]
    rows = [
        [f"{label} ({pools[group].cohorts})", show(pools[group].mean, "+.3f"), show(pools[group].median, "+.3f")]
        for group, (label, _) in GROUPS.items()
    ]
    caption = "The network's lead in AUC or C over regression with splines, in groups of cohorts."
    return _table("groups", caption, ["Cohorts (how many)", "Pooled (95% interval)", "Median"], rows)


def contrasts() -> str:
    rows = []
    for contrast, (label, _) in CONTRASTS.items():
        found = summary()[contrast]
        counts = [f"{len(found[side])} ({len(found[f'firmly_{side}'])})" for side in ("ahead", "behind")]
        rows.append([label, show(found["pools"]["all"].mean, "+.3f"), *counts])
    caption = (
        "Four comparisons. The pooled difference is in AUC or C, with its 95% interval. Wins and losses are the first "
        "model's, among all fifty cohorts; in brackets are those that remain after allowing for fifty comparisons. "
        "Each row counts the cohorts by their precision in that comparison, so the pooled differences do not add up."
    )
    return _table("contrasts", caption, ["Models", "Pooled", "Wins", "Losses"], rows)


def calibration() -> str:
    rows = [
        [MODELS[model], show(found["slope"], ".2f"), show(found["good"]), show(found["brier"], "+.1%")]
        for model, found in summary()["calibration"].items()
    ]
    caption = (
        f"Calibration in the {summary()['network']['pools']['all'].cohorts} yes/no and survival cohorts. The last "
        "column is the median change in the Brier score from that of regression with splines; lower is better."
    )
    columns = ["Model", "Median slope", "Cohorts from {} to {}".format(*GOOD_SLOPES), "Brier score"]
    return _table("calibration", caption, columns, rows)


def curves() -> str:
    survey = summary()
    rows = [
        [survey["cohorts"][name]["title"], show(size), show(points[size]["differences"]["network"], "+.3f")]
        for name, points in survey["curves"].items()
        for size in QUOTED_SIZES
        if size in points
    ]
    caption = (
        "The network's lead in AUC or C over regression with splines, by the size of the training set. The 95% "
        "interval allows for the left-out patients, and for how much one training set differs from the next."
    )
    return _table("curves", caption, ["Cohort", "Trained on", "Network's lead"], rows)


def cohorts() -> str:
    rows = []
    for cohort in _by_title():
        metric, amount = METRICS[cohort["metric"]], cohort["metric"] == "mae"
        size = f"{cohort['rows']:,} patients, " + ("" if amount else f"{cohort['events']:,} events, ")
        score = show(cohort["scores"]["regression"][cohort["metric"]].estimate, metric.format)
        rows.append(
            [
                f"{cohort['title']}: {cohort['predicts']}. {size}{cohort['inputs']} inputs",
                f"{metric.label} {score}" + (f" {cohort['unit']}" if amount else ""),
                show(cohort["lead"]["network"], "+.1%" if amount else "+.3f"),
            ]
        )
    caption = (
        "Every cohort's result. The score is that of regression with splines, and the lead has its 95% interval. For "
        "an amount, the lead is the share of the mean absolute error (MAE) that the network saves. Events are "
        "patients with the rarer outcome or, for survival, with the event by the horizon."
    )
    return _table("cohorts", caption, ["Cohort and outcome", "Score", "Network's lead"], rows)


def credits() -> str:
    rows = [[f"{cohort['title']}: {cohort['credit']}", cohort["caution"] or "–"] for cohort in _by_title()]
    return _table("credits", "Whose data these are, and what to bear in mind.", ["Cohort and credit", "Caution"], rows)


def _by_title() -> list[dict[str, Any]]:
    return sorted(summary()["cohorts"].values(), key=lambda cohort: cohort["title"].casefold())


def _table(name: str, caption: str, columns: list[str], rows: list[list[str]]) -> str:
    return html(Table(f"survey-{name}", caption, columns, rows))
