"""BPSurvival against planted truths and against Cox regression."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

from medbp.network import BPSurvival
from medbp.network.training import TRAINERS

pytestmark = pytest.mark.filterwarnings("error")
X, NEW = np.random.default_rng(0).normal(size=(2, 1500, 3))
UNIT_EXPONENTIAL, CENSORING = np.random.default_rng(1).exponential([[1], [2]], size=(2, 1500))


def observed(times):
    return np.column_stack([np.minimum(times, CENSORING), times <= CENSORING])


PROPORTIONAL = observed(UNIT_EXPONENTIAL * np.exp(-X[:, 0]))


def network(l2=0.005, seed=0):
    options = {"validation_fraction": 0, "scale": False, "start": "uniform", "start_range": 0.1}
    return BPSurvival(6, trainer="lbfgs", l2=l2, random_state=seed, **options)


def cox_survival(inputs, y, new, times):
    model = CoxPHFitter().fit(
        pd.DataFrame(np.c_[inputs, y]).rename(columns=str), *map(str, inputs.shape[1] + np.arange(2))
    )
    return model.predict_survival_function(pd.DataFrame(new).rename(columns=str), times).to_numpy().T


@pytest.mark.parametrize(
    ("shape", "rate"),
    [
        pytest.param(lambda x: 1 + 0 * x[:, 0], lambda x: np.exp(x[:, 0] * x[:, 1]), id="non-linear"),
        pytest.param(lambda x: np.exp(0.8 * np.tanh(x[:, 0])), lambda x: 1 + 0 * x[:, 0], id="crossing"),
    ],
)
def test_beats_cox_where_its_assumptions_fail(shape, rate):
    y, times = observed((UNIT_EXPONENTIAL / rate(X)) ** (1 / shape(X))), np.array([0.25, 0.5, 1, 2])
    truth = np.exp(-rate(NEW)[:, None] * times ** shape(NEW)[:, None])
    ours = abs(network().fit(X, y).predict_survival(NEW, times) - truth).mean()
    assert ours < 0.6 * abs(cox_survival(X, y, NEW, times) - truth).mean()


def test_recovers_the_truth_under_censoring():
    model, rate = network().fit(X, PROPORTIONAL), np.exp(NEW[:, 0])
    assert abs(model.predict_risk(NEW, 1.0) - (1 - np.exp(-rate))).mean() < 0.03
    assert abs(model.predict_restricted_mean(NEW, 2.0) - (1 - np.exp(-2 * rate)) / rate).mean() < 0.05


def test_keeps_up_with_cox_on_the_colon_trial():
    table = pd.read_csv(Path(__file__).parents[2] / "data/colon-trial/table.csv")
    inputs = pd.get_dummies(table.loc[:, "age":"surgery_to_registration"], drop_first=True, dtype=float)
    inputs = ((inputs - inputs.mean()) / inputs.std()).fillna(0).to_numpy()
    y = np.column_stack([table["survival_days"], table["vital_status"] == "dead"])
    differences = []
    for fit, held in StratifiedKFold(5, shuffle=True, random_state=0).split(inputs, y[:, 1]):
        models = [network(0.03, seed).fit(inputs[fit], y[fit]) for seed in range(3)]
        ours = np.mean([model.predict_survival(inputs[held], [1826]) for model in models], axis=0)
        cox = cox_survival(inputs[fit], y[fit], inputs[held], [1826])
        ours_c, cox_c = (concordance_index(y[held, 0], alive[:, 0], y[held, 1]) for alive in (ours, cox))
        differences.append(ours_c - cox_c)
    assert np.mean(differences) > -0.01


@pytest.mark.parametrize("trainer", TRAINERS)
def test_every_trainer_learns_a_strong_effect(trainer):
    y = observed(UNIT_EXPONENTIAL * np.exp(-4 * X[:, 0]))
    model = BPSurvival(3, trainer=trainer, random_state=0).fit(X, y)
    assert model.score(X, y) > 0.85
    assert model.history_["loss"].min() > 0


def test_with_few_events_and_no_information_the_hazard_is_events_over_time():
    model = BPSurvival(validation_fraction=0, random_state=0).fit(np.zeros((4, 1)), [[1, 1], [2, 0], [3, 1], [4, 0]])
    assert_allclose(model.predict_survival([[0]], [0, 5]), [[1, np.exp(-5 * 2 / 10)]], rtol=1e-6)


def test_predictions_agree_with_the_curve():
    model, times = network().set_params(horizon=1.5).fit(X, PROPORTIONAL), np.linspace(0, 1.5, 2001)
    curves = model.predict_survival(NEW[:20], times)
    assert (curves[:, 0] == 1).all()
    assert (np.diff(curves) < 0).all()
    assert_allclose(model.predict_risk(NEW[:20]), 1 - curves[:, -1])
    assert_allclose(model.predict(NEW[:20]), -np.log(curves[:, -1]))
    assert_allclose(model.predict_restricted_mean(NEW[:20]), np.trapezoid(curves, times), rtol=1e-4)


def test_the_unit_of_time_does_not_matter():
    model = network().set_params(max_epochs=10)
    first, second = model.fit(X, PROPORTIONAL), clone(model).fit(X, PROPORTIONAL * [1000, 1])
    assert_allclose(first.predict_risk(NEW), second.predict_risk(NEW), rtol=1e-8)


def test_tied_and_zero_times():
    y = np.column_stack([np.floor(PROPORTIONAL[:, 0]), PROPORTIONAL[:, 1]])
    assert network().fit(X, y).score(X, y) > 0.7


def test_every_form_of_y_gives_the_same_model():
    time, event = PROPORTIONAL[:, 0], PROPORTIONAL[:, 1] == 1
    expected = network().fit(X, PROPORTIONAL).weights_
    for y in (
        pd.DataFrame({"days": time, "died": event}),
        np.rec.fromarrays([event, time], names="died,days"),
        np.rec.fromarrays([time, event], names="days,died"),
    ):
        assert_array_equal(network().fit(X, y).weights_, expected)


def test_no_exact_time_is_saved():
    saved = network().fit(X, PROPORTIONAL).to_dict()
    times = [*saved["interval_starts"], saved["horizon"]]
    assert len(times) == 11
    assert times == [float(f"{time:.2g}") for time in times]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([[1, 1], [2, 2]], "must be 0"),
        ([[1, 1], [2, np.nan]], "must be 0"),
        (pd.DataFrame({"time": [1, 2], "event": ["dead", "alive"]}), "must be 0"),
        (pd.DataFrame({"time": [1, 2], "event": pd.array([1, None], "Int64")}), "must be 0"),
        ([[-1, 1], [2, 0]], "none negative"),
        ([[np.nan, 1], [2, 0]], "none negative or missing"),
        ([[1, 0], [2, 0]], "at least one event"),
        ([[0, 1], [0, 0]], "some follow-up"),
        ([1, 2], "two columns"),
        ([[1, 1]], "inconsistent numbers"),
    ],
)
def test_bad_outcomes_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        BPSurvival().fit(X[:2], y)


def test_bad_times_are_refused():
    with pytest.raises(ValueError, match="horizon must be"):
        BPSurvival(horizon=0).fit(X, PROPORTIONAL)
    with pytest.raises(ValueError, match="none negative"):
        network().fit(X, PROPORTIONAL).predict_survival(X, [-1])
