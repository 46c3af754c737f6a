"""What the cleaning did, the regression tables, the example patients and SHAP."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from medbp.evaluation.coefficients import Coefficients
from medbp.evaluation.explanation import Explanation
from medbp.metrics.intervals import Interval
from medbp.replication import Replication
from medbp.report.associations import coefficient_table
from medbp.report.style import BLUE, GREY, VERMILION, new_figure, shorten
from medbp.studies.colorectal.cleaning import MOST_MISSING
from medbp.studies.colorectal.examples import MOST_CASES, are_the_papers, shown_cases
from medbp.studies.colorectal.labels import event
from medbp.studies.colorectal.models import SCREENING_P
from medbp.studies.colorectal.records import Records

MOST_INPUTS_DRAWN = 12
CASE_COLUMNS = {
    "network_months": "Network, months",
    "cox_months": "Cox, months",
    "network_risk": "Network, risk",
    "cox_risk": "Cox, risk",
    "remarks": "Remarks",
}


def show_cleaning(report: Replication, records: Records, table: pd.DataFrame) -> None:
    duplicates = int(report.cohort.repeated.sum())
    source = dict(zip(records.names.tolist(), records.sources.tolist(), strict=True))
    dropped = list(dict.fromkeys(source[name] for name in table.index[table["gain"].isna()]))
    found = {"rows": len(records), "duplicates": duplicates, "dropped": dropped, "kept": int(table["kept"].sum())}
    report.record("published.cleaning", found | {"columns": table, "limit_months": records.limit})

    report.section("As published")
    sampled = "a random sample of" if len(records) < len(report.cohort) - duplicates else "all"
    removed = f" left once {duplicates:,} duplicate(s) are removed" if duplicates else ""
    report.say(
        f"This arm uses {sampled} {len(records):,} rows{removed}. "
        f"The network takes {found['kept']} of {len(table):,} columns."
    )
    if found["kept"] < table["gain"].count():
        report.say(
            "As in the paper, the columns are chosen before the rows are split. That flatters every model in this arm, "
            "and greatly if there are many to choose from. The validated arm is free of it."
        )
    if report.cohort.recurrence is None:
        report.say("The spec has no recurrence, so the network's second output is death during follow-up.")
    labels = {"missing": "Missing", "winsorised": "Winsorised", "gain": "Information gain, bits", "kept": "Kept"}
    caption = "The paper's cleaning, column by column. Information gain is about death during follow-up."
    report.table("cleaning", table.rename(columns=labels).rename_axis("Column"), caption, {"Missing": ".0%"})
    if dropped:
        report.say(
            f"Dropped as over {MOST_MISSING:.0%} missing: {', '.join(dropped)}. The values that are known go too. "
            "Regression and the tuned network keep them in the validated arm."
        )


def show_restored(report: Replication, change: Interval | None, months: float) -> None:
    if change is not None:
        report.record("published.cleaning.restored", change)
        report.say(
            f"Putting the dropped inputs back changes Cox regression's held-out C for death, up to {months:g} months, "
            f"by {change:+.3f}."
        )


def show_regressions(report: Replication, fits: Mapping[str, Coefficients]) -> None:
    """The report has one Cox table, in the validated arm. Of the paper's own fit, it says what screening keeps."""
    cox, logistic = fits["cox"], fits["logistic"]
    report.record("published.regressions", {"logistic": logistic})
    if not cox.table.empty:
        kept = list(cox.table.index[cox.table["p"] < SCREENING_P])
        report.record("published.regressions.screened", kept)
        report.say(
            f"The paper screens its inputs by Cox regression. Of the cleaned columns, P < {SCREENING_P} keeps "
            f"{', '.join(kept) or 'none'}. The hazard ratios are in the validated arm, under Regression table."
        )
    if not logistic.table.empty:
        caption = (
            f"Logistic regression for {event(report)} at any time in follow-up, on the cleaned columns, with 95% "
            "intervals. If information gain dropped columns, P is too small."
        )
        report.table("regressions", coefficient_table(logistic), caption, ".2f")
    for note in logistic.notes:
        report.say(note)


def show_cases(report: Replication, ours: pd.DataFrame, printed: Mapping[str, Any]) -> None:
    report.section("Single patients")
    if ours.empty:
        report.say("Predictions for example patients need cases and public = true in the spec, so none are shown.")
        return
    report.record("published.cases", ours.reset_index(names="case"))
    flags = (ours["unknown"].astype(str) + " input(s) unknown; " + ours["outside"]).str.removesuffix("; ")
    table = ours.assign(remarks=flags)
    caption = (
        f"The example patients ({MOST_CASES} at most) through both models; the risk is of {event(report)}. "
        "Unknown inputs take the mean or mode. Remarks flag a patient at or beyond the cohort's edge, as far as its "
        "inputs can tell."
    )
    if are_the_papers(report.cohort, printed):
        paper = pd.DataFrame(printed).set_index("case")
        fate = paper["died"].map({True: "; died at ", False: "; alive at "}) + paper["followed_months"].astype(str)
        paper["remarks"] = paper["description"] + fate + " months"
        table = pd.concat(
            [paper.rename("{},\N{NO-BREAK SPACE}paper".format), table.rename("{},\N{NO-BREAK SPACE}ours".format)]
        )
        table = table.sort_index(key=lambda labels: labels.str[0], kind="stable")
        caption += " The paper's network gives D “over” 120 months."
    table = table[list(CASE_COLUMNS)].rename(columns=CASE_COLUMNS).rename_axis("Patient")
    report.table("cases", table, caption, dict(zip(table, (".0f", ".0f", ".2f", ".2f"), strict=False)))


def show_explanation(report: Replication, explanation: Explanation) -> None:
    cases = shown_cases(report.cohort)
    who = f"patient {shorten(cases[0], 12)}" if cases else "a synthetic patient"
    report.record("published.shap", explanation)
    ranking = explanation.ranking.head(MOST_INPUTS_DRAWN)
    own, places = explanation.patient[ranking.index], range(len(ranking))
    figure, (overall, single) = new_figure(2, height=1.4 + 0.2 * len(ranking), sharey=True)
    overall.barh(places, ranking, color=GREY)
    single.barh(places, own, color=np.where(own > 0, BLUE, VERMILION))
    single.axvline(0, color=GREY, linewidth=1)
    overall.set_yticks(places, [shorten(name, 24) for name in ranking.index])
    overall.set(title="All patients", xlabel="Mean size of effect, months", ylim=(len(ranking) - 0.5, -0.5))
    single.set(title=who[0].upper() + who[1:], xlabel="Effect, months")
    for axes in (overall, single):
        axes.grid(axis="y", visible=False)
    report.figure(
        "shap",
        figure,
        "SHAP values for the survival time that the paper's network predicts. They describe the network, and are "
        "not causes." + ("" if cases else " The synthetic patient has the median of every column."),
        "Bars: the mean absolute SHAP value of the leading inputs, and their signed values for one patient.",
    )
    report.say(
        f"The network leans most on {ranking.index[0]}. For {who}, the inputs move its prediction from an average "
        f"of {explanation.average:.0f} months to {explanation.prediction:.0f}."
    )
