"""From planted predictions to the winner, its interval and its sentence."""

import numpy as np
import pytest
from scipy import stats

from medbp.evaluation.comparison import Comparison, cross_validate
from medbp.evaluation.findings import Contest
from medbp.evaluation.lineup import line_up
from medbp.evaluation.tasks import Continuous, Diagnosis
from medbp.report.answer import evidence, recommendation, verdict
from medbp.report.subject import Subject


def contest(task, rows, regression, network):
    """Each model sees a signal through noise of its own size. A list gives a size for each repeat."""
    rng = np.random.default_rng(0)
    signal = rng.normal(size=rows)
    y = (signal + rng.normal(size=rows) > 0) * 1.0 if task == Diagnosis() else 20 + signal + rng.normal(size=rows)

    def predictions(sizes):
        seen = signal + np.outer(sizes, rng.normal(size=rows))
        return stats.norm.cdf(seen) if task == Diagnosis() else np.repeat(20 + seen[..., np.newaxis], 4, axis=2)

    found = {
        "baseline": predictions(np.add(network, 9)),
        "regression": predictions(regression),
        "tuned_network": predictions(network),
    }
    return Comparison(task, y, np.arange(rows), np.zeros((np.size(network), rows), dtype=int), found)


@pytest.mark.parametrize("task", [Diagnosis(), Continuous()], ids=["higher is better", "lower is better"])
@pytest.mark.parametrize(
    ("rows", "regression", "network", "winner", "sentence"),
    [
        (2000, 1, 0.1, "network", "The tuned network predicts better than {}."),
        (2000, 0.1, 1, "regression", "The tuned network predicts worse than {}."),
        (50_000, 0.2, 0.1, "network", "The tuned network predicts better than {}, but by too little to matter."),
        (2000, 0.1, 0.1, "neither", "There is no difference that matters between the tuned network and {}."),
        (
            40,
            0.5,
            0.5,
            "neither",
            "There are too few patients to tell whether the tuned network or {} predicts better.",
        ),
    ],
)
def test_the_sentence_says_what_the_interval_shows(task, rows, regression, network, winner, sentence):
    comparison = contest(task, rows, regression, network)
    found = Contest.of(comparison)
    assert (found.winner, verdict(found, task)) == (winner, sentence.format(task.regression_name))
    assert ("includes zero" in evidence(found, task)) == (winner == "neither")
    assert ("rules out" in evidence(found, task)) == ("matter" in sentence)


@pytest.mark.parametrize(("regression", "network"), [(0.35, 0.1), (0.1, 0.35)])
def test_an_interval_that_crosses_either_margin_is_not_called_equivalent(regression, network):
    comparison = contest(Diagnosis(), 2000, regression, network)
    assert min(abs(comparison.difference().low), abs(comparison.difference().high)) < comparison.margin
    assert not comparison.equivalent


def test_a_lead_that_hangs_on_the_fit_is_no_win():
    assert contest(Diagnosis(), 2000, [0.6] * 3, [0.35] * 3).winner == "network"
    assert contest(Diagnosis(), 2000, [0.6] * 3, [0.0, 0.3, 0.6]).winner == "neither"


@pytest.mark.parametrize("repeats", [1, 4])
def test_cross_validated_intervals_carry_nadeau_and_bengios_factor(repeats):
    y, task = np.random.default_rng(0).exponential(10, 1000), Continuous()
    baseline = {"baseline": line_up(task, None)["baseline"]}
    error = cross_validate(task, baseline, np.zeros((1000, 1)), y, np.arange(1000), repeats, 0).main_score("baseline")
    one_fold = np.abs(y - np.median(y)).var() / 200
    expected = 1.962 * np.sqrt((1 / (5 * repeats) + 200 / 800) * one_fold)
    assert (error.high - error.low) / 2 == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("task", [Diagnosis(), Continuous()], ids=["higher is better", "lower is better"])
@pytest.mark.parametrize(
    ("rows", "regression", "network", "preferred"),
    [(2000, 1, 0.1, "tuned_network"), (50_000, 0.2, 0.1, "regression"), (2000, 0.1, 1, "regression")],
)
def test_the_network_is_preferred_only_for_a_lead_that_may_matter(task, rows, regression, network, preferred):
    assert contest(task, rows, regression, network).recommended == preferred


@pytest.mark.parametrize(
    ("regression", "network", "sentence"),
    [(0.5, 0.5, "Prefer logistic"), (3, 1.5, "Only one model"), (50, 50, "Neither model")],
)
def test_a_model_that_may_be_no_better_than_chance_is_not_recommended(regression, network, sentence):
    found = Contest.of(contest(Diagnosis(), 100, regression, network))
    assert recommendation(Subject(found, Diagnosis(), cohort=None)).startswith(sentence)
