"""The example patients' predictions and SHAP values."""

import numpy as np
import pandas as pd

from medbp.report.blocks import Blocks, Chart, Heading, Table
from medbp.report.style import BLUE, GREY, VERMILION, new_figure, shorten
from medbp.studies.colorectal.cases import Explanation
from medbp.studies.colorectal.figures import label
from medbp.studies.colorectal.records import Records

MOST_INPUTS_DRAWN = 12


def predictions(ours: pd.DataFrame, printed: pd.DataFrame, records: Records) -> Blocks:
    yield Heading("Single patients")
    if ours.empty:
        yield "Predictions for example patients need cases and public = true in the spec, so none are shown."
        return
    table = ours
    caption = (
        f"Each example patient's predicted months of life and risk of {records.event}: the median (middle 95%) over "
        "fits from different starting weights. Unknown inputs take the mean or the commonest value. A network's "
        "linear output can give a risk outside 0 to 1."
    )
    if not printed.empty:
        fate = printed["died"].map({True: "Died at ", False: "Alive at "}) + printed["followed_months"].astype(str)
        paper = printed.filter(list(ours)).astype(object).assign(remarks=fate + " months")
        rows = [paper.assign(case=paper["case"] + ", paper"), ours.assign(case=ours["case"] + ", ours")]
        table = pd.concat(rows).sort_index(kind="stable")
        caption += " The paper's network gives D “over” 120 months."
    columns, formats = {"case": "Patient"}, {}
    for column in ours.filter(regex="_(months|risk)$"):
        model, output = column.rsplit("_", 1)
        columns[column] = f"{label(model)}, {output}"
        formats[columns[column]] = ".0f" if output == "months" else ".2f"
    table = table.map(lambda cell: cell.estimate if getattr(cell, "low", 0) == getattr(cell, "high", 1) else cell)
    yield Table.of(
        "cases", table.filter([*columns, "remarks"]).rename(columns=columns | {"remarks": "Outcome"}), caption, formats
    )
    for case in ours.itertuples():
        doubt = f" Unusual in this cohort: {case.unusual}." if case.unusual else ""
        yield f"Patient {case.case} has {case.unknown} unknown input(s).{doubt}"


def shap(found: Explanation) -> Blocks:
    ranking = found.ranking.head(MOST_INPUTS_DRAWN)
    places = range(len(ranking))
    figure, (overall, *panels) = new_figure(1 + found.patients.shape[1], height=1.5 + 0.2 * len(ranking), sharey=True)
    overall.barh(places, ranking, color=GREY)
    overall.set_yticks(places, [shorten(name, 24) for name in ranking.index])
    overall.set(title="Mean size", xlabel="Months", ylim=(len(ranking) - 0.5, -0.5))
    for axes, (patient, values) in zip(panels, found.patients.head(len(ranking)).items(), strict=True):
        axes.sharex(panels[0])
        axes.barh(places, values, color=np.where(values > 0, BLUE, VERMILION))
        axes.axvline(0, color=GREY, linewidth=1)
        axes.set(title=shorten(patient, 10), xlabel="Months")
    for axes in figure.axes:
        axes.grid(axis="y", visible=False)
    caption = (
        "SHAP values for the paper's network, averaged over fits: the months that each input adds to or takes from "
        f"the average prediction of {found.average:.0f} months. The first panel has their mean size in a sample "
        "of patients, and each other panel is one patient. They describe the network, and are not causes."
    )
    yield Chart(
        "shap",
        figure,
        caption + " The synthetic patient has the median of every column." * found.synthetic,
        "Bars: the mean absolute SHAP value of the leading inputs, and their signed values for each patient.",
    )
