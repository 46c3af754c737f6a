"""The printed equation and the nomogram, worked by hand and held to `medbp predict`."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest

from medbp.evaluation.equation import Equation
from medbp.evaluation.points import Points
from medbp.report.nomogram import level_name

FUNCTIONS = {"max": max, "ln": np.log, "exp": np.exp}


def work_out(printed, **values):
    formula = printed.translate({ord("−"): "-", ord("×"): "*", ord("³"): "**3"})
    return eval(re.sub(r"(?<=\d),(?=\d)", "", formula), FUNCTIONS | values)


def report(run):
    page = re.sub(r"<[^>]*>", " ", (run.folder / "out/report.html").read_text())
    return html.unescape(page), json.loads((run.folder / "out/results.json").read_bytes())["tables"]


def score(run, table, patient, column=2):
    """As the table's caption instructs."""
    names = {run.study.cohort.spec.label(name): name for name in patient.index}
    total = work_out(table["rows"][0][column])
    for row in table["rows"][1:]:
        term, coefficient = row[1], work_out(row[column])
        if row[0]:
            x, z = patient[names[row[0]]], None
        if pd.isna(x) or isinstance(x, str):
            total += coefficient * (term == ("missing" if pd.isna(x) else x))
        elif limits := re.fullmatch(r"x, with limits (\S+) and (\S+)", term):
            x = np.clip(x, *map(work_out, limits.groups()))
            total += coefficient * x
        elif term.startswith("z = "):
            z = work_out(term[4:], x=x)
            total += coefficient * z
        elif term != "missing":
            total += coefficient * work_out(term, x=x, z=z)
    return total


def test_the_equation_of_a_diagnosis(finished, newcomers):
    run = finished("diagnosis")
    text, tables = report(run)
    terms = "\n".join(row[1] for row in tables["equation"]["rows"])
    assert all(re.search(kind, terms) for kind in (r"max\(x.*³", r"max\(z.*³", r"max\(x − \d, 0\)\n", "ln"))
    formula = re.search(r"The risk is (1 / .*?\))\.", text)[1]
    by_hand = [work_out(formula, score=score(run, tables["equation"], row)) for _, row in newcomers.iterrows()]
    assert by_hand == pytest.approx(run.predict(newcomers)["regression_risk"].tolist(), abs=2e-4)
    assert "also gives the prediction of the paper's network" in text


def test_the_equation_of_a_stay_is_that_at_admission(finished, newcomers):
    run, early = finished("amount"), newcomers[["age", "stage", "smoker"]]
    (text, tables), found = report(run), run.predict(early)
    assert "equation" not in tables
    scores = np.array([score(run, tables["admission-equation"], row) for _, row in early.iterrows()])
    if limits := re.search(r"score within the limits (\S+) and (\S+)\. ", text):
        scores = scores.clip(*map(work_out, limits.groups()))
    formulas = re.search(r"the median is (.*?), and the 90% .* from (.*?) to (.*?\))\. For", text)
    served = found["regression_prediction"].notna()
    assert served.sum() > 15
    for formula, name in zip(formulas.groups(), ("prediction", "low", "high"), strict=True):
        by_hand = [work_out(formula, score=each) for each in scores[served]]
        assert by_hand == pytest.approx(found.loc[served, f"regression_{name}"].tolist(), rel=1e-3)
    assert "This run has no paper's network" in text


def test_the_equations_of_survival_and_of_a_competing_event(finished, newcomers):
    run = finished("survival")
    (text, tables), found = report(run), run.predict(newcomers)
    formula, hazard = re.search(r"within 24 months is (1 − .*?), where H = (\S+) is", text).groups()
    periods = [[work_out(cell) for cell in row[1:]] for row in tables["recurrence-baseline-hazard"]["rows"]]
    for place, row in newcomers.iterrows():
        death = work_out(formula, H=work_out(hazard), score=score(run, tables["equation"], row))
        assert death == pytest.approx(found.loc[place, "regression_risk"], abs=2e-4)
        if death == 1:  # at an age of 650, the chance of neither event is too small for a float
            continue
        risk, free = 0, 1
        for a, b in periods * np.exp([score(run, tables["recurrence-equation"], row, column) for column in (2, 3)]):
            risk += free * (1 - np.exp(-a - b)) * a / (a + b) if a else 0
            free *= np.exp(-a - b)
        assert risk == pytest.approx(found.loc[place, "regression_recurrence_risk"], abs=2e-4)
    assert "There is no nomogram, because with a competing event" in text


@pytest.mark.parametrize("kind", ["diagnosis", "amount", "survival"])
def test_the_nomograms_points_lead_to_the_prediction(finished, rng, kind):
    run, endpoint = finished(kind), "admission" if kind == "amount" else "outcome"
    cohort, regression = run.study.cohort_for(endpoint), run.study.validations[endpoint].final["regression"]
    points = Points.of(Equation.each_cause(regression, cohort)[0], regression.setting.coding, cohort)
    assert list(run.folder.glob("out/figures/*nomogram.png"))
    assert max(max(scale.ticks.values()) for scale in points.scales) == pytest.approx(100)
    rows, totals = {}, np.zeros(30)
    for name in cohort.inputs:
        own = [scale for scale in points.scales if scale.name == name]
        ticks = [tick for scale in own for tick in scale.ticks.items()]
        values, worth = zip(*(ticks[place] for place in rng.integers(len(ticks), size=len(totals))), strict=True)
        rows[name], totals = values if own[0].numeric else list(map(level_name, values)), totals + worth
    found = run.predict(pd.DataFrame(rows))["regression_prediction" if kind == "amount" else "regression_risk"]
    values, places = np.array(sorted(points.outcome.items())).T
    on_line = (places[0] < totals) & (totals < places[-1])
    assert on_line.sum() > 10
    assert np.interp(totals, places, values)[on_line] == pytest.approx(found[on_line].to_numpy(), rel=0.01, abs=0.003)


def test_a_risk_never_falls_as_the_horizon_lengthens(finished):
    run = finished("survival")
    found, validation = run.predict(pd.read_csv(run.folder / "table.csv")), run.study.validations["outcome"]
    own = [each.final["tuned_network"].predict(each.cohort.X)[:, -1] for each in validation.further]
    assert (own[0] > own[1]).any()  # each horizon's own models do cross
    for name in ("regression_risk", "tuned_network_risk", "tuned_network_recurrence_risk"):
        assert (np.diff(found[[f"{name}_{horizon}" for horizon in (23, 24, 25)]]) >= 0).all()
        assert found[f"{name}_24"].equals(found[name])
