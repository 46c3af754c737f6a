import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVC

import medbp
from medbp.evaluation.lineup import line_up
from medbp.evaluation.tasks import task_for
from medbp.evaluation.validation import compare_on

INPUTS = ["age", "marker", "stage", "smoker"]
ILL = {"column": "ill", "positive": "yes"}
DEATH = {"time": "time", "event": "status", "event_value": "dead", "unit": "days", "horizon": 700}


@pytest.mark.parametrize(
    ("study", "outcome"), [("breast", ILL), ("pathway", {"column": "stay"}), ("colorectal", DEATH)]
)
def test_a_frame_gives_what_its_file_gives(people, load, study, outcome):
    people.loc[:20, "marker"] = np.nan
    cohort = load(people, study)
    task = task_for(cohort.spec)
    expected = compare_on(cohort, task, line_up(task), seed=3, quick=True)
    frame = people.astype({"stage": "category", "age": "Int64"}).assign(smoker=people["smoker"] == "yes")
    found = medbp.compare(frame, INPUTS, outcome, quick=True, seed=3)
    assert found.difference == expected.difference()
    assert found.scores.loc[("regression", task.metric), "low"] == expected.main_score("regression").low


def test_predictions_are_held_out_and_keep_the_frames_index(people):
    frame = people.set_index("name")
    frame.loc["Planted7", "ill"] = None
    found = medbp.compare(frame, INPUTS, ILL, models={"forest": RandomForestClassifier(20)}, quick=True)
    assert list(found.predictions) == ["baseline", "regression", "tuned_network", "forest"]
    assert found.predictions.index.equals(frame.index.drop("Planted7"))
    assert found.scores.loc[("forest", "auc"), "estimate"] < 0.62  # on its training rows it would be 1
    assert "1 row(s) left out" in found.notes[0]


def test_a_category_of_numbers_stays_a_category(people, rng):
    people["ward"] = pd.Categorical(rng.integers(1, 4, 200))
    people["stay"] = 5 + 10 * (people["ward"] == 2) + rng.exponential(6, 200)
    found = medbp.compare(people, ["ward"], {"column": "stay"}, models={"line": LinearRegression()}, quick=True)
    assert found.scores.loc[("line", "r2"), "estimate"] > 0.2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"inputs": ["age", "copy"]}, '"copy"'),
        ({"inputs": ["age", "name"]}, '"name"'),
        ({"outcome": {"column": "ill", "positiv": "yes"}}, "Did you mean"),
        ({"models": {"svm": SVC()}}, "no predict_proba"),
        ({"models": {"svm": SVC}}, "no scikit-learn estimator"),
        ({"models": {"regression": SVC()}}, "another name"),
        ({"patients": "id"}, "does not take"),
    ],
)
def test_a_frame_meets_the_checks_of_a_file(people, changes, message):
    frame = people.assign(copy=(people["ill"] == "yes") * 7)
    with pytest.raises(medbp.InputError, match=message):
        medbp.compare(frame, **{"inputs": INPUTS, "outcome": ILL} | changes)
