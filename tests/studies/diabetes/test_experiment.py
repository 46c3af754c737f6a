from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from studies.diagnosis_tables import cohort_of, noise

from medbp import BPRegressor
from medbp.evaluation.comparison import Comparison
from medbp.evaluation.diagnosis_findings import false_positives_by
from medbp.evaluation.models import RIVALS, Recipe
from medbp.evaluation.tasks import Diagnosis
from medbp.papers import load_paper
from medbp.papers.verdicts import audit
from medbp.studies.diabetes.cleaning import clean
from medbp.studies.diabetes.coding import Components, MostFrequent, Present, describe, has_grades, well_collected
from medbp.studies.diabetes.experiment import Experiment
from medbp.studies.diabetes.variants import Variants

GROUPS = {"A": 260, "B": 260, "C": 285}
NETWORK = BPRegressor((8, 4), trainer="traincgf", max_epochs=100, validation_fraction=0)
PAPER_NETWORK = Recipe(make_pipeline(Present(), MostFrequent(26)), NETWORK)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def either_but_not_both(rng, rows):
    X = rng.integers(2, size=(rows, 3))
    return X * 1.0, X[:, 0] ^ X[:, 1]


def test_the_audit_against_hand_computed_values():
    found = audit(load_paper("diabetes"))
    assert (found["records"], found["fold_total"], found["weights"]) == (1200, 805, 27 * 8 + 9 * 4 + 5)
    assert found["mean_of_rates"] == pytest.approx(0.973767, abs=1e-6)
    assert not found["rate_fits_a_fold"]
    assert (found["smallest_denominator"], found["counts"]) == (155, {"best": 152, "mean": 150})
    assert found["formulas"]["as_printed"] == [27, 37]
    assert [found["formulas"]["with_root"][0], found["formulas"]["log2"]] == pytest.approx([5.196, 4.700], abs=1e-3)


def test_cleaning_counts_each_record_under_its_first_rule(tmp_path, rng):
    table = noise(rng, 60, 3).assign(y=np.arange(60) % 2, id=[f"p{number}" for number in range(60)])
    table.loc[0, "y"] = np.nan
    table.loc[1:2, ["x0", "x1", "x2"]] = np.nan
    table.loc[3:6, "x0"] = np.nan
    keys = 'patient = "id"\nrepeated_rows = "visits"'
    cleaning = clean(cohort_of(tmp_path, pd.concat([table, table.loc[6:8]]), "diabetes", keys))
    assert list(cleaning.removed.values()) == [1, 3, 2]
    assert cleaning.kept == cleaning.rows.sum() == 57


def test_cleaning_skips_a_rule_that_would_leave_too_few(tmp_path, rng):
    cohort = cohort_of(tmp_path, noise(rng, 60, 3).assign(y=np.arange(60) % 2), "diabetes")
    cleaning = clean(replace(cohort, repeated=np.arange(60) >= 8))
    assert (cleaning.removed["Exact copy of an earlier record"], cleaning.kept) == (None, 60)


def test_the_collection_rate_counts_filled_cells_and_not_symptoms_present():
    X = np.array([[0, 1, 1], [0, 0, 1], [0, 1, np.nan], [1, np.nan, np.nan]])
    assert well_collected(X, 0.75).tolist() == [True, True, False]
    assert well_collected(X[:, 1:], 0.8).all()


def test_grades_are_cut_at_zero_and_measurements_at_the_training_median():
    grade, age, one_two, blank = [0, 3, 3, 1, np.nan], [30, 40, 50, 60, 70], [1, 2, 2, 2, 1], [np.nan] * 5
    X = np.column_stack([grade, age, one_two, blank])
    coding = Present().fit(X)
    assert coding.transform(X).T.tolist() == [[0, 1, 1, 1, 0], [0, 0, 0, 1, 1], [0, 1, 1, 1, 0], [0] * 5]
    assert coding.transform(np.array([[2, 51, 1, 1]])).tolist() == [[1, 1, 0, 1]]
    assert has_grades(X)
    assert not has_grades(X[:, 2:])


def test_most_frequent_counts_records_and_not_grades():
    X = np.array([[4, 1, 1], [0, 1, 1], [0, 1, 0], [0, 0, 0]], dtype=float)
    assert MostFrequent(2).fit(X, np.zeros(4)).columns_.tolist() == [1, 2]


def test_components_drop_what_has_no_variance():
    first, second = [0, 0, 1, 1], [0, 1, 0, 1]
    X = np.column_stack([first, first, first, second]) * 1.0
    components = Components(26).fit(X)
    assert components.explained_[:2] == pytest.approx([0.75, 1])
    assert components.transform(X).var(axis=0) == pytest.approx([0.75, 0.25])


def test_the_folds_are_the_papers_and_test_each_record_once(rng):
    folds = Experiment({}, rng.integers(2, size=805), NETWORK, GROUPS).folds(0)
    assert [(name, len(test)) for name, (_, test) in folds.items()] == [("C", 285), ("B", 260), ("A", 260)]
    assert sorted(np.concatenate([test for _, test in folds.values()])) == list(range(805))
    assert all(sorted([*train, *test]) == list(range(805)) for train, test in folds.values())


def test_the_network_learns_a_planted_rule_and_no_noise(rng):
    X, y = either_but_not_both(rng, 200)
    experiment = Experiment({"rule": X, "noise": X[:, 2:]}, y, NETWORK, GROUPS)
    assert experiment.run(0).means["rule"]["accuracy"] == 1
    accuracy = experiment.reruns(3, 0).rates.loc["accuracy"]
    assert accuracy["noise"].high < 0.65 < 0.95 < accuracy["rule"].low


def test_a_rare_symptom_is_not_listed_for_a_private_table(tmp_path, rng):
    table = pd.DataFrame({"x0": rng.integers(2, size=60), "x1": np.arange(60) < 2, "x2": rng.normal(size=60)}) * 1
    cohort = cohort_of(tmp_path, table.assign(y=np.arange(60) % 2), "diabetes")
    coded = Present().fit_transform(cohort.X)
    found = describe(cohort, np.ones(60, bool), MostFrequent(1).fit(coded, cohort.y), Components(2).fit(coded))
    assert sorted(found.commonest.index) == ["x0", "x2"]
    assert (found.commonest["kept"].tolist(), found.cut_at_median) == ([True, False], ["x2"])


@pytest.mark.parametrize(("own", "other", "sign"), [((8, 4), (1,), 1), ((1,), (8, 4), -1)])
def test_one_node_cannot_learn_the_planted_rule(own, other, sign, tmp_path, rng):
    X, y = either_but_not_both(rng, 200)
    cohort = cohort_of(tmp_path, pd.DataFrame(X).add_prefix("x").assign(y=y), "diabetes")
    sizes = Variants(cohort, Recipe(Present(), clone(NETWORK).set_params(hidden=own)), 0, 1).sizes([other])
    assert sizes.table["weights"].to_dict() == {"1": 6, "8-4": 73}
    assert sizes.largest_minus_smallest.low > 0
    assert min(sign * sizes.accuracy_gain.low, sign * sizes.accuracy_gain.high) > 0.02
    assert max(sign * sizes.extra_passes.low, sign * sizes.extra_passes.high) < 0


def test_grades_win_where_only_severity_matters(tmp_path, rng):
    grade = rng.integers(4, size=300)
    table = pd.DataFrame({"x0": grade, "y": (rng.random(300) < np.where(grade == 3, 0.9, 0.1)) * 1})
    grades = Variants(cohort_of(tmp_path, table, "diabetes"), PAPER_NETWORK, 0, 1).grades(StandardScaler())
    assert grades["gain"]["paper_network"].low > 0.1
    assert grades["gain"]["regression"].low > 0.1


@pytest.mark.parametrize(("patients", "inputs", "copies"), [(100, 400, 1), (60, 12, 4)])
def test_noise_gives_the_papers_network_no_edge(patients, inputs, copies, tmp_path, rng):
    people = noise(rng, patients, inputs).assign(y=np.arange(patients) % 2)
    cohort = cohort_of(tmp_path, pd.concat([people] * copies), "diabetes")
    assert Variants(cohort, PAPER_NETWORK, 0, 1).compare({"net": PAPER_NETWORK}).main_score("net").low < 0.5


def test_false_positives_count_controls_only_and_hide_rare_diseases():
    disease = pd.Series(["cough"] * 10 + ["coronary"] * 8 + ["rare"] * 2, dtype="category")
    y, risk = np.r_[1, 1, np.zeros(18)], np.r_[np.ones(4), np.zeros(6), np.ones(10)]
    comparison = Comparison(Diagnosis(), y, np.arange(20), np.zeros((1, 20)), dict.fromkeys(RIVALS, risk[np.newaxis]))
    table = false_positives_by(comparison, disease)
    assert {name: rate.estimate for name, rate in table["regression"].items()} == {"coronary": 1, "cough": 0.25}
