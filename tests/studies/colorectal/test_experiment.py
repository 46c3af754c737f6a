"""The colorectal paper's cleaning, models and experiments, against planted truths and other software."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from lifelines import AalenJohansenFitter, KaplanMeierFitter
from medbp.studies.colorectal.competing import competing_events
from sklearn.metrics import f1_score, mutual_info_score, r2_score, recall_score
from sklearn.pipeline import make_pipeline

from medbp import BPRegressor
from medbp.papers import load_paper
from medbp.papers.verdicts import audit
from medbp.studies.colorectal import stress
from medbp.studies.colorectal.audit import counts_exist, implied_prevalence
from medbp.studies.colorectal.cleaning import InformationGain, Repair, paper_cleaning
from medbp.studies.colorectal.experiment import Repeated, five_folds, measures
from medbp.studies.colorectal.models import Cox, Logistic, NoPredictors, PaperCurves, PaperNetwork, fusion
from medbp.studies.colorectal.records import Records, cleaning_table

LAYERS = BPRegressor(10, activation="logistic", trainer="traingdx", validation_fraction=0, random_state=0)
NAN = np.nan


def records_of(X, y):
    names = np.array([f"x{place}" for place in range(X.shape[1])])
    return Records(X, y, np.arange(len(X)), names, names)


def planted(rows=300, columns=3, effect=1.0):
    """x0 shortens life and x1 hastens recurrence. Follow-up ends at 60 months."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    life, free = rng.exponential(60 * np.exp(-effect * X[:, :2])).T
    return records_of(X, np.column_stack([np.minimum(life, 60), life < 60, np.minimum(free, 60), free < 60]))


def test_gaps_take_the_mean_or_the_commonest_category():
    # A number, then a category of three levels whose commonest has no majority.
    X = np.array([[1, 0, 0], [2, 0, 0], [3, 1, 0], [4, 1, 0], [5, 0, 1], [6, 0, 1], [14, 0, 1], [NAN, NAN, NAN]])
    assert Repair().fit_transform(X)[-1].tolist() == [5, 0, 1]


def test_only_continuous_columns_are_winsorised():
    X = np.column_stack([[*range(1, 13), 650], [0] * 12 + [1], [3] * 11 + [1, 4]]).astype(float)
    assert Repair().fit_transform(X)[-1].tolist() == [10 + 1.5 * (10 - 4), 1, 4]


def test_a_column_is_dropped_above_30_per_cent_missing():
    records = planted(100)
    records.X[:30, 1], records.X[:31, 2] = NAN, NAN
    assert cleaning_table(records, paper_cleaning(15))["kept"].to_dict() == {"x0": True, "x1": True, "x2": False}
    cleaned = records.cleaned(paper_cleaning(1))
    assert cleaned.names.tolist() == ["x0"]
    assert (cleaned.X.min(), cleaned.X.max()) == pytest.approx((0, 1))


def test_information_gain_matches_scikit_learn():
    records = planted(200)
    x, died = records.X[:, 0], records.y[:, 1]
    columns = [x, x > 1, x > -1.5, 0 * x]
    bins = [np.argsort(np.argsort(x)) // 50, *columns[1:3], np.zeros(200, dtype=int)]
    expected = [mutual_info_score(died, each) / np.log(2) for each in bins]
    assert InformationGain(1).scores(np.column_stack(columns), records.y) == pytest.approx(expected)


def test_measures_match_scikit_learn():
    y = planted().y
    predicted = y[:, [0, 3]] + np.random.default_rng(1).normal(size=(len(y), 2)) * [10, 0.6]
    found, called = measures(y, predicted), predicted[:, 1] > 0.5
    assert found["recall"].value == pytest.approx(recall_score(y[:, 3], called))
    assert found["f1"].value == pytest.approx(f1_score(y[:, 3], called))
    assert found["r2"].value == pytest.approx(r2_score(y[:, 0], predicted[:, 0]))


def test_every_model_finds_a_planted_signal_beside_constant_and_separating_columns():
    records = planted(200, effect=2)
    records.X[:, 2] = 1
    separating = np.arange(200) == np.flatnonzero(records.y[:, 3])[0]
    records = replace(records, X=np.column_stack([records.X, separating]))
    models = {
        "network": PaperNetwork(LAYERS),
        "cox": Cox(60),
        "screened": Cox(60, screened=True),
        "logistic": Logistic(),
        "fusion": fusion(LAYERS),
    }
    runs = Repeated.run(records, models | {"none": NoPredictors()}, 1, seed=0)
    assert all(runs.difference(model, "none", "accuracy").low > 0 for model in models)
    assert all(runs.table["r2"][model].estimate > 0.3 for model in models if model != "fusion")


def test_screening_drops_an_idle_input():
    records = planted(columns=2)
    # Each patient has a twin who differs only in the sign of the idle input, so that input's effect is nil.
    X, y = np.vstack([records.X, records.X * [1, -1]]), np.tile(records.y[:, :2], (2, 2))
    fit = Cox(60, screened=True).fit(X, y)
    assert (fit.death_.coef_ != 0).tolist() == [True, False]


def test_selecting_before_the_folds_finds_signal_in_noise_and_selecting_inside_does_not():
    noise, cleaning = planted(120, columns=600, effect=0), paper_cleaning(15)
    noise = replace(noise, y=noise.y[:, [0, 1, 0, 1]])
    before = five_folds(noise.cleaned(cleaning), {"model": Logistic()}, 0)["model"]
    inside = five_folds(noise, {"model": make_pipeline(cleaning, Logistic())}, 0)["model"]
    assert before.values()["accuracy"] > inside.values()["accuracy"] + 0.08


@pytest.mark.parametrize("recurrence", [False, True])
def test_the_borrowed_curve_follows_its_own_endpoint(recurrence):
    records = planted()
    y = np.hstack([records.y, records.y[:, 2:] if recurrence else records.y[:, :2]])
    risk = PaperCurves(PaperNetwork(LAYERS), 30, recurrence).fit(records.X, y).predict_incidence(records.X)[:, -1]
    assert np.corrcoef(risk, records.X[:, int(recurrence)])[0, 1] > 0.8


def test_lost_patients_shorten_only_the_papers_predictions():
    lives = stress.predicted_lives(planted(500), PaperNetwork(LAYERS), [0, 0.75], 2, seed=0)
    whole, short = lives.map(lambda interval: interval.estimate).to_dict("records")
    assert short["network"] < 0.6 * whole["network"]
    assert short["cox"] == pytest.approx(whole["cox"], rel=0.08)
    assert short["bp_survival"] == pytest.approx(whole["bp_survival"], rel=0.08)


def test_simulated_additions_have_the_stated_size():
    records = replace(planted(2000), sources=np.array(["a", "b", "b"]))
    gaps = np.isnan(stress.with_gaps(records, 0.2, 0).X)
    assert gaps.mean() == pytest.approx(0.2, abs=0.02)
    assert (gaps[:, 1] == gaps[:, 2]).all()
    assert (stress.with_noise(records, 0.5, 0).X - records.X).std() == pytest.approx(0.5, abs=0.03)
    correlations = np.corrcoef(stress.with_inputs(records, 5, 0).X.T)[3:, :3]
    assert correlations.max(axis=1) == pytest.approx(0.5**0.5, abs=0.05)


def test_a_draw_takes_whole_patients():
    drawn = replace(planted(100), groups=np.arange(100) // 2).draw(40, seed=0)
    assert np.bincount(drawn.groups).tolist() == [2] * 20


def test_competing_deaths_match_lifelines():
    life, free, seen = np.random.default_rng(0).exponential([[40], [40], [80]], (3, 300))
    lived = np.minimum(life, seen)
    y = np.column_stack([lived, life < seen, np.minimum(free, lived), free < lived])
    first = np.where(y[:, 3] == 1, 1, 2 * y[:, 1])
    spec = SimpleNamespace(outcome=SimpleNamespace(horizon=30))
    found = competing_events(SimpleNamespace(y=np.column_stack([y[:, 2], first]), spec=spec))
    incidence = AalenJohansenFitter(calculate_variance=False).fit(y[:, 2], first, 1).cumulative_density_
    assert found.risk == pytest.approx(incidence.loc[:30].iloc[-1, 0])
    assert found.risk_if_censored == pytest.approx(1 - KaplanMeierFitter().fit(y[:, 2], y[:, 3]).predict(30))
    assert found.count == ((first == 2) & (y[:, 2] <= 30)).sum()


def test_three_scores_give_back_the_prevalence():
    # 100 patients: 30 true positives, 10 missed and 5 false alarms.
    assert implied_prevalence(accuracy=0.85, recall=0.75, f1=60 / 75).estimate == pytest.approx(0.4)


def test_the_audit():
    found = audit(load_paper("colorectal"))
    assert found["scaled_example"] == pytest.approx(18.8 / 98.8)
    assert [each.estimate for each in found["prevalence"].values()] == pytest.approx([7 / 17, 145 / 308])
    assert not found["prevalences_overlap"]
    assert not counts_exist(10, [{"accuracy": 0.9, "recall": 0.85}])
