import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression

from medbp import BPRegressor
from medbp.cohort import InputError, load_cohort
from medbp.commands.predict import predict_table
from medbp.evaluation import preparation
from medbp.evaluation.comparison import cross_validate
from medbp.evaluation.lineup import line_up
from medbp.evaluation.models import rivals
from medbp.evaluation.saved_model import SavedModel
from medbp.evaluation.tasks import Continuous
from medbp.evaluation.validation import validate
from medbp.papers import load_paper
from medbp.papers.verdicts import audit
from medbp.report.blocks import Table
from medbp.studies.pathway import figures, report
from medbp.studies.pathway.experiment import Experiment, OnSample, summarise
from medbp.studies.pathway.forecast import count_overstays, errors_by_inputs, minus_median
from medbp.studies.pathway.units import as_stay, nursing_column, shortening, treatment_units, typical_course

MIMIC = Path(__file__).parents[3] / "data/mimic-demo"
TASK = Continuous()
# Regression stands in for the networks, which these tests do not read.
REGRESSION = rivals(TASK)["regression"]
MODELS = line_up(TASK, paper_network=REGRESSION) | {"tuned_network": REGRESSION}


def cohort_of(folder, table, keys, outcome='column = "stay"'):
    table.to_csv(folder / "table.csv", index=False)
    (folder / "study.toml").write_text(f'study = "pathway"\ntable = "table.csv"\n{keys}\n[outcome]\n{outcome}\n')
    return load_cohort(folder / "study.toml")


def planted(rows=200):
    """Each day of drug adds two days to the stay, and frailty three."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "drug": rng.integers(0, 8, rows),
            "physio": rng.integers(0, 5, rows),
            "age": rng.integers(40, 90, rows),
            "frail": rng.integers(0, 2, rows),
        }
    )
    return table.assign(stay=6 + 2 * table["drug"] + 3 * table["frail"] + rng.normal(size=rows))


def save_model(folder, validation, admission):
    found = {"outcome": validation, "admission": admission}
    saved = SavedModel.of({name: (each.cohort, each.final) for name, each in found.items() if each})
    (folder / "model.json").write_bytes(saved.to_json())


def predict(folder, table):
    table.to_csv(folder / "new.csv", index=False)
    summary = predict_table(folder / "model.json", folder / "new.csv", folder / "out.csv")
    return pd.read_csv(folder / "out.csv", keep_default_na=False), summary


def validate_mimic():
    cohort = load_cohort(MIMIC / "study.toml")
    early = cohort.with_inputs(cohort.spec.admission_inputs)
    return validate(cohort, TASK, MODELS, seed=0, repeats=1), validate(early, TASK, MODELS, seed=0, repeats=1)


mimic = pytest.fixture(validate_mimic, scope="module", name="mimic")


def test_audit_matches_hand_arithmetic():
    found = audit(load_paper("pathway"))
    assert found["weights"] == 7 * 9 + 9 + 9 + 1
    assert found["minutes_in_ten_days"] == pytest.approx(14.4)
    errors = np.random.default_rng(0).random((20_000, 60))
    smaller = np.mean(errors[:, 42:].max(axis=1) < errors[:, :42].max(axis=1))
    assert found["chance_of_smaller_test_range"] == pytest.approx(smaller, abs=0.01)


@pytest.mark.parametrize(("rows", "training", "test"), [(88, 42, 18), (60, 42, 18), (40, 28, 12), (21, 15, 6)])
def test_split_keeps_the_papers_proportions(rows, training, test):
    experiment = Experiment(np.zeros((rows, 1)), np.arange(rows), None, 42, 18).fitted_to_table()
    assert (experiment.training_rows, experiment.test_rows) == (training, test)
    assert len(set(experiment.table(0)[:, -1])) == training + test


def test_rows_are_normalised_before_the_split_and_only_training_rows_are_fitted():
    experiment = Experiment(np.zeros((60, 1)), np.arange(1.0, 61), None, 42, 18)
    for seed in range(5):
        recorded, trial = experiment.table(seed)[:, -1], experiment.trials({"mean": DummyRegressor()}, seed)["mean"]
        assert trial.model.constant_.item() == pytest.approx((recorded[:42].mean() - 30.5) / 29.5)
        assert trial.errors["test"] == pytest.approx(recorded[:42].mean() / recorded[42:] - 1)


def test_relative_error_is_a_share_of_the_observed_outcome():
    experiment = Experiment(np.zeros((60, 1)), np.tile([4.0, 10.0], 30), None, 42, 18)
    trial = experiment.trials({"seven": DummyRegressor(strategy="constant", constant=0)}, seed=0)["seven"]  # midway
    assert trial.errors["test"].tolist() == np.where(experiment.table(0)[42:, -1] == 4, 0.75, -0.3).tolist()
    assert trial.measures()["worst_training"] == 0.75


def test_reruns_include_the_papers_size():
    X = np.random.default_rng(0).random((60, 2))
    network = BPRegressor(hidden=(9,), max_epochs=1, validation_fraction=0)
    experiment = Experiment(X, 1 + X[:, 0], network, 42, 18)
    assert list(experiment.reruns(experiment.with_sizes([3, 5]), 3, seed=0).by_size.index) == [3, 5, 9]


def planted_reruns(sign):
    """With sign 1 the error falls with size and is smaller in testing, as the paper says; with -1, the opposite."""
    index = pd.MultiIndex.from_product([range(20), [3, 5, 9]], names=["rerun", "hidden"])
    luck, size = np.repeat(np.linspace(0.2, 0.4, 20), 3), index.get_level_values("hidden").to_numpy()
    errors = {"mean_training": luck - sign * size / 100, "mean_test": luck + size / 100}
    worst = {"worst_training": luck + size, "worst_test": luck + size - sign * 0.1}
    return summarise(pd.DataFrame(errors | worst, index).assign(iterations=1, reached_goal=True), chosen=9)


def test_reruns_pair_the_sizes():
    found = planted_reruns(1)
    assert found.most_minus_fewest.high == pytest.approx(0.03 - 0.09)
    assert found.chosen_minus_others.low == pytest.approx(0.09 - 0.04)
    assert (found.worst_test.estimate, found.test_minus_training.low) == pytest.approx((9.2, -0.1))


@pytest.mark.parametrize(("inputs", "learns"), [('["drug", "frail"]', True), ('["age", "physio"]', False)])
def test_a_model_beats_the_median_only_with_inputs_that_matter(tmp_path, inputs, learns):
    validation = validate(cohort_of(tmp_path, planted(), f"inputs = {inputs}"), TASK, MODELS, seed=0, repeats=1)
    assert (minus_median(validation)["paper_network"].high < 0) == learns


def test_a_sample_is_drawn_only_from_a_large_table():
    X, y = np.zeros((4, 1)), np.array([1.0, 2, 4, 8])
    assert OnSample(DummyRegressor(), 4, 0).fit(X, y).predict(X)[0] == 3.75
    assert OnSample(DummyRegressor(), 1, 0).fit(X, y).predict(X)[0] in y


def test_regression_and_network_near_the_best_possible_error():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 10, (1000, 7)).astype(float)
    stay = 5 + X @ np.linspace(0.1, 0.7, 7) + rng.normal(size=1000)
    scores = cross_validate(TASK, rivals(TASK), X, stay, np.arange(1000), repeats=1, seed=0).scores
    for model in ("regression", "tuned_network"):
        assert scores[model]["mae"].estimate == pytest.approx(np.sqrt(2 / np.pi), abs=0.06)
        assert scores[model]["coverage"].estimate == pytest.approx(0.9, abs=0.03)


def test_errors_by_inputs_agree_with_an_independent_least_squares_run(monkeypatch):
    monkeypatch.setattr(preparation, "SKEWED", np.inf)  # that run gave the inputs no logarithms
    errors = {name: each.estimate for name, each in errors_by_inputs(*validate_mimic(), seed=0).items()}
    expected = {"median": 4.13, "admission": 4.46, "without_nursing": 1.42, "all_inputs": 0.33, "copy_nursing": 0.22}
    assert errors == pytest.approx(expected, rel=0.15)  # other folds, and our regression is penalised
    assert errors["copy_nursing"] == pytest.approx(19 / 88)  # the proxy is one day short in 19 stays


def test_the_papers_error_needs_nursing_to_equal_the_stay(mimic):
    cohort = mimic[0].cohort
    before, experiment = cohort.X.copy(), Experiment(cohort.X, cohort.y, BPRegressor(max_epochs=1), 42, 18)
    found = experiment.closest_fits({"line": LinearRegression()}, nursing_column(cohort), times=5, seed=0)
    assert (found["worst"] < 0.001).to_dict() == {"line": False, "simulated_network": False, "simulated_line": True}
    assert (before == cohort.X).all()
    (table,) = figures.closest_fits(found, times=5)
    assert [row[1] for row in table.rows] == ["line", "Network, trainlm", "line"]


def test_units_are_the_inputs_that_could_be_days_and_shortening_finds_the_planted_slope(tmp_path):
    cohort = cohort_of(tmp_path, planted(), 'inputs = ["drug", "physio", "age", "frail"]')
    assert treatment_units(cohort) == ["drug", "physio"]
    drug, physio = shortening(cohort, ["drug", "physio"])["all_inputs"]
    assert -2.2 < drug.low < -2 < drug.high < -1.8
    assert physio.low < 0 < physio.high


def test_nursing_days_cannot_be_categories(tmp_path):
    table = planted().assign(care=["basic", "intensive", "special", "basic"] * 50)
    with pytest.raises(InputError, match="holds categories"):
        nursing_column(cohort_of(tmp_path, table, 'inputs = ["drug", "care"]\nnursing = "care"'))


def test_a_private_report_shows_no_single_stay_and_no_rare_unit(tmp_path):
    cohort = cohort_of(tmp_path, planted().assign(rare=[3] + [0] * 199), 'inputs = ["drug", "rare"]')
    experiment = Experiment(cohort.X, cohort.y, BPRegressor(hidden=(9,), max_epochs=1), 42, 18)
    assert not list(figures.table1(experiment.table(0), cohort))
    trial = experiment.trials(experiment.with_sizes([9]), 0)[9]
    assert not list(figures.errors(trial, load_paper("pathway").facts, cohort.spec.public))
    blocks = report.course(typical_course(cohort, treatment_units(cohort)), cohort)
    assert [block.rows[1] for block in blocks if isinstance(block, Table)] == [["rare", "–", "–", "–"]]
    assert np.isnan(shortening(cohort, ["rare"])["all_inputs"]["rare"].estimate)


@pytest.mark.parametrize("at_admission", [True, False])
def test_predict_marks_the_stays_that_the_report_counts(tmp_path, mimic, at_admission):
    validation, admission = mimic
    table = pd.read_csv(MIMIC / "table.csv")
    if not at_admission:
        cohort = cohort_of(tmp_path, table, 'inputs = ["insulin_days"]', 'column = "stay_days"')
        validation, admission = validate(cohort, TASK, MODELS, seed=0, repeats=1), None
    save_model(tmp_path, validation, admission)
    rows, _ = predict(tmp_path, table)
    longer = rows["longer_than_expected"] == "yes"
    assert longer.sum() == count_overstays(validation, admission).stays
    assert longer[rows["stay_days"].idxmax()]
    assert longer.equals(rows["stay_days"] > rows["expected_stay_high"])


def test_a_cost_is_never_called_a_stay_or_days(tmp_path):
    table = planted().rename(columns={"stay": "cost"})
    cohort = cohort_of(tmp_path, table, 'inputs = ["drug", "frail"]', 'column = "cost"\nunit = "dollars"')
    validation = validate(cohort, TASK, MODELS, seed=0, repeats=1)
    save_model(tmp_path, validation, None)
    rows, summary = predict(tmp_path, table)
    blocks = [
        *report.forecast(errors_by_inputs(validation, None, 0), cohort, treatment_units(cohort)),
        *report.overstays(count_overstays(validation, None), cohort),
    ]
    text = " ".join([*map(str, blocks), *rows.columns, *summary.splitlines()[1:]])
    assert "dollars" in text
    assert "higher_than_expected" in text
    assert not re.search(r"stay|\bday|longer", text, re.IGNORECASE)


def test_a_stay_that_cannot_be_judged_is_not_marked(tmp_path, mimic):
    save_model(tmp_path, *mimic)
    table = pd.read_csv(MIMIC / "table.csv").head(3)
    rows, _ = predict(tmp_path, table.assign(stay_days=[60, None, 1]))
    assert rows["longer_than_expected"].tolist() == ["yes", "", "no"]
    for column in ("stay_days", "insulin_on_day_1"):
        rows, summary = predict(tmp_path, table.drop(columns=column))
        assert "regression_prediction" in rows
        assert "longer_than_expected" not in rows
        assert f'lacks "{column}"' in summary


def test_a_study_from_orders_gives_the_course_and_reviews_its_own_table(tmp_path):
    length, admitted = np.array([40] + [4, 5, 6] * 10), pd.Timestamp("2020-03-01")
    discharged = admitted + pd.to_timedelta(length, "D")
    table = pd.DataFrame({"visit": [f"v{n}" for n in range(31)], "in": admitted, "out": discharged})
    stop = np.where(np.arange(31) % 3, "2020-03-03", "2020-03-04")
    orders = table[["visit"]].assign(item="aspirin", start="2020-03-02", stop=stop).head(24)
    orders.to_csv(tmp_path / "orders.csv", index=False)
    keys = '[orders]\ntable = "orders.csv"\nadmission = "visit"\nitem = "item"\nstart = "start"\nstop = "stop"\n'
    cohort = cohort_of(tmp_path, table, keys + 'units = { antiplatelet = ["aspirin"] }', 'start = "in"\nend = "out"')

    course = typical_course(cohort, treatment_units(cohort)).loc["antiplatelet"]
    assert (course["given"], course["days"].estimate, course["first_day"], course["last_day"]) == (24 / 31, 2, 2, 3)
    assert as_stay(cohort, "antiplatelet")[0] == 2  # 2 to 4 March, counted as a stay between those dates would be
    validation = validate(cohort, TASK, MODELS, seed=0, repeats=1)
    assert list(errors_by_inputs(validation, None, seed=0)) == ["median", "first_day", "all_inputs"]
    save_model(tmp_path, validation, None)
    assert predict(tmp_path, table)[0]["longer_than_expected"].tolist() == ["yes"] + ["no"] * 30
