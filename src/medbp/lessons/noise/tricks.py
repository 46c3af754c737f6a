"""Seven ways to get a good accuracy from inputs that say nothing about the outcome.

Each outcome is the toss of a fair coin, so no model can be right about more than half of new patients.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtr
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from medbp.evaluation.comparison import cross_validate
from medbp.evaluation.models import Recipe, seeded
from medbp.evaluation.parallel import rerun
from medbp.evaluation.selection import Strongest
from medbp.evaluation.tasks import Diagnosis, Estimator
from medbp.lessons.noise import coin_tosses
from medbp.lessons.noise.coin_tosses import Patients
from medbp.metrics.arrays import Floats, Ints
from medbp.metrics.intervals import Interval, exact, rerun_mean
from medbp.metrics.risk_metrics import CUT_OFF

FRESH_ROWS = 2000
IMPRESSIVE = 0.9


@dataclass(frozen=True)
class Accuracies:
    """What one simulated study would report, and what it should have reported."""

    claimed: float
    honest: float


@dataclass(frozen=True)
class Measured:
    """Means over many simulated studies."""

    claimed: Interval
    honest: Interval
    settings: dict[str, object]


def measure(
    trick: Callable[..., Accuracies], network: Estimator, studies: int, seed: int, **settings: object
) -> Measured:
    """Play one trick in many independent studies."""

    def study(own: int) -> Accuracies:
        rng = np.random.default_rng([own, 1])  # not the stream of the starting weights
        return trick(seeded(network, own), rng, **settings)

    found = pd.DataFrame(rerun(study, studies, seed))
    return Measured(rerun_mean(found["claimed"]), rerun_mean(found["honest"]), settings)


def training_accuracy(network: Estimator, rng: np.random.Generator, rows: int) -> Accuracies:
    """Test the network on the patients that trained it."""
    patients = coin_tosses.patients(rows, rng)
    network.fit(patients.X, patients.y)
    return Accuracies(network.score(patients.X, patients.y), _on_new_patients(network, rng))


def tiny_test_set(network: Estimator, rng: np.random.Generator, rows: int, test_rows: int, tries: int) -> Accuracies:
    """Split again and again, and report the best split."""
    patients = coin_tosses.patients(rows, rng)
    return _best_of([(network, rng.permutation(rows)[:test_rows]) for _ in range(tries)], patients, rng)


def nodes_chosen_on_test(
    network: Estimator, rng: np.random.Generator, rows: int, test_rows: int, hidden: range
) -> Accuracies:
    """Split once, and report the size that does best on the test set."""
    candidates = [(seeded(network, 0).set_params(hidden=size), np.arange(test_rows)) for size in hidden]
    return _best_of(candidates, coin_tosses.patients(rows, rng), rng)


def selecting_first(network: Estimator, rng: np.random.Generator, rows: int, genes: int, kept: int) -> Accuracies:
    """Pick the most promising genes on all patients, and only then cross-validate."""
    patients, select = coin_tosses.patients(rows, rng, genes), Strongest(kept)
    picked = Patients(select.fit_transform(patients.X, patients.y), patients.y, patients.groups)
    return Accuracies(_cross_validated(network, picked, rng), _cross_validated(network, patients, rng, select))


def repeated_patients(network: Estimator, rng: np.random.Generator, people: int, visits: int) -> Accuracies:
    """Deal visits, not patients, into the folds."""
    patients = coin_tosses.with_visits(people, visits, rng)
    as_strangers = Patients(patients.X, patients.y, np.arange(people * visits))
    return Accuracies(_cross_validated(network, as_strangers, rng), _cross_validated(network, patients, rng))


def future_input(network: Estimator, rng: np.random.Generator, rows: int, agreement: float) -> Accuracies:
    """Include an input that is a consequence of the diagnosis."""
    patients = coin_tosses.with_treatment(rows, agreement, rng)
    beforehand = Patients(patients.X[:, :-1], patients.y, patients.groups)
    return Accuracies(_cross_validated(network, patients, rng), _cross_validated(network, beforehand, rng))


def ignored_censoring(network: Estimator, rng: np.random.Generator, rows: int, mean_follow_up: float) -> Accuracies:
    """Count everyone who was alive when last seen as a survivor, in training and in testing."""
    train, test = (coin_tosses.followed_up(size, mean_follow_up, rng) for size in (rows, FRESH_ROWS))
    network.fit(train.X, train.seen_to_die)
    return Accuracies(network.score(test.X, test.seen_to_die), network.score(test.X, test.dies))


def best_by_luck(test_rows: int, tries: Ints) -> Floats:
    """The expected best accuracy among so many independent guessers, from the binomial distribution."""
    at_most = bdtr(np.arange(test_rows), test_rows, 0.5)
    return np.asarray((1 - at_most ** tries[:, None]).sum(axis=1) / test_rows)


def _best_of(candidates: list[tuple[Estimator, Ints]], patients: Patients, rng: np.random.Generator) -> Accuracies:
    """Train each network without its test rows, and keep the one that scores highest on them."""
    scored = []
    for network, test in candidates:
        fitted = seeded(network, int(rng.integers(2**31)))
        fitted.fit(np.delete(patients.X, test, axis=0), np.delete(patients.y, test))
        scored.append((float(np.mean(fitted.predict(patients.X[test]) == patients.y[test])), fitted))
    accuracy, winner = max(scored, key=lambda pair: pair[0])
    return Accuracies(accuracy, _on_new_patients(winner, rng))


def _on_new_patients(network: Estimator, rng: np.random.Generator) -> float:
    fresh = coin_tosses.patients(FRESH_ROWS, rng)
    return float(network.score(fresh.X, fresh.y))


def _cross_validated(network: Estimator, patients: Patients, rng: np.random.Generator, *steps: Estimator) -> float:
    """Accuracy by the validated arm's own cross-validation, with `steps` fitted inside each fold."""
    models = {"network": Recipe(make_pipeline(*steps, StandardScaler()), network)}
    seed = int(rng.integers(2**31))
    comparison = cross_validate(Diagnosis(), models, patients.X, patients.y, patients.groups, 1, seed)
    return float(np.mean((comparison.predictions["network"][0] > CUT_OFF) == patients.y))


@dataclass(frozen=True)
class Luck:
    right: int  # of the test patients, for an impressive score
    interval: Interval


def impressive_score(test_rows: int) -> Luck:
    right = int(np.ceil(IMPRESSIVE * test_rows))
    return Luck(right, exact(right, test_rows))
