"""Horizons, benchmarks, boosting and test sets, each against a planted truth."""

import numpy as np
import pandas as pd
import pytest

from medbp.evaluation.findings import find
from medbp.evaluation.lineup import line_up
from medbp.evaluation.tasks import task_for
from medbp.evaluation.validation import compare_on, validate


@pytest.fixture
def table(rng):
    a, b, noise = rng.normal(size=(3, 1200)).round(3)
    signal = np.sign(a * b) + b / 2
    death, lost = rng.exponential(1000 * np.exp(-signal)), rng.uniform(400, 3000, 1200)
    columns = {"a": a, "b": b, "noise": noise, "site": np.repeat(["north", "south"], [900, 300])}
    columns |= {"ill": np.where(signal + rng.logistic(size=1200) > 0, "yes", "no")}
    columns |= {"stay": (10 + 2 * signal + rng.normal(size=1200)).round(2)}
    return pd.DataFrame(
        columns | {"time": np.ceil(np.minimum(death, lost)), "status": np.where(death < lost, "dead", "alive")}
    )


def validated(cohort):
    task = task_for(cohort.spec)
    return validate(cohort, task, line_up(task), seed=0, quick=True)


@pytest.mark.parametrize("study", ["breast", "pathway", "colorectal"])
def test_boosting_finds_an_interaction_and_a_benchmark_sees_only_its_inputs(load, table, study):
    cohort = load(table, study, inputs=["a", "b", "noise"], benchmarks={"Noise": ["noise"]})
    task = task_for(cohort.spec)
    comparison = compare_on(cohort, task, line_up(task), seed=0, quick=True)
    sign = 1 if task.higher_is_better else -1
    assert sign * comparison.difference("boosting").estimate > 0.05
    assert comparison.difference("Noise", minus="baseline").estimate == pytest.approx(0, abs=0.04)
    assert comparison.scores["boosting"]["calibration_slope"].estimate == pytest.approx(1, abs=0.3)


def test_each_horizon_has_models_of_its_own(load, table):
    cohort = load(table, "colorectal", {"horizon": [1000, 100]}, inputs=["a", "b"])
    early = validated(cohort).further[0]
    observed = ((table["time"] <= 100) & (table["status"] == "dead")).mean()
    for model in early.final.values():
        assert model.predict(cohort.X)[:, -1].mean() == pytest.approx(observed, abs=0.02)


def test_a_split_tests_the_final_models_and_shap_explains_the_preferred_one(load, table):
    table.loc[table["site"] == "south", "ill"] = table["ill"].map({"yes": "no", "no": "yes"})
    cohort = load(table, inputs=["a", "b", "noise"], split={"column": "site", "test": "south"})
    validation = validated(cohort)
    found = find(validation, seed=0)
    assert (found.rows, found.external.rows, found.recommended) == (900, 300, "tuned_network")
    assert found.external.main_score("tuned_network").high < 0.4
    expected = validation.final["regression"].predict(cohort.external.X)
    assert (validation.external.predictions["regression"][0] == expected).all()
    assert found.shap["a"] > 4 * found.shap["noise"]  # to regression, a is noise too
