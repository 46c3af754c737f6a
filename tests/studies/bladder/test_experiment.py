from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from statsmodels.stats.proportion import proportion_confint
from studies.diagnosis_tables import cohort_of, noise

from medbp import BPRegressor
from medbp.cohort import InputError, load_cohort
from medbp.evaluation.comparison import Comparison, cross_validate
from medbp.evaluation.diagnosis_findings import batch_effect
from medbp.evaluation.lineup import line_up
from medbp.evaluation.models import RIVALS, Recipe, mean_imputer
from medbp.evaluation.selection import Strongest
from medbp.evaluation.tasks import Diagnosis
from medbp.metrics.two_by_two import TwoByTwo, patients_needed, ppv_at
from medbp.papers import load_paper
from medbp.papers.settings import varied
from medbp.papers.verdicts import audit, judge
from medbp.studies.bladder.experiment import Experiment, Run, affordable_epochs, against_paper

DATA = Path(__file__).parents[3] / "data"
PREPARATION = make_pipeline(mean_imputer(), MinMaxScaler(), Strongest(9))
PAPER_TEST = TwoByTwo(21, 2, 2, 7)
NETWORK = BPRegressor(
    15, activation="logistic", max_epochs=300, goal=1e-5, validation_fraction=0, start="uniform", scale=False
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def experiment(cohort):
    return Experiment(cohort, PREPARATION, training=(26, 95), test=(9, 23))


def aucs(cohort):
    models = line_up(Diagnosis(), Recipe(PREPARATION, NETWORK), Strongest(9))
    comparison = cross_validate(Diagnosis(), models, cohort.X, cohort.y * 1.0, cohort.groups, 1, 0)
    return [comparison.main_score(model) for model in comparison.contenders]


def predicted(y, risk):
    folds = np.arange(len(y))[np.newaxis] % 5
    return Comparison(Diagnosis(), y * 1.0, np.arange(len(y)), folds, dict.fromkeys(RIVALS, risk[np.newaxis]))


def test_an_output_of_exactly_a_half_is_negative():
    table = TwoByTwo.of(np.array([1, 1, 1, 1, 0, 0, 0]), np.array([1.7, 0.6, 0.51, 0.5, 0.9, 0.1, -2]))
    assert table == TwoByTwo(true_positive=3, false_negative=1, false_positive=1, true_negative=2)
    assert TwoByTwo(6, 2, 3, 9).estimates() == pytest.approx(
        {"accuracy": 15 / 20, "sensitivity": 6 / 8, "specificity": 9 / 12, "ppv": 6 / 9, "npv": 9 / 11}
    )


def test_the_audit_against_hand_computed_values():
    found = audit(load_paper("bladder"))
    specificity = found["test"]["specificity"]
    assert (specificity.low, specificity.high) == pytest.approx(proportion_confint(7, 9, method="beta"))
    assert found["weights"] == 10 * 15 + 16
    assert found["least_training_error"] == pytest.approx(0.5 / 121)
    assert found["ppv_at_1_percent"] == pytest.approx(0.0398, abs=1e-4)
    assert found["totals_agree"]
    assert found["split_ratio"] == 121 / 32


def test_ppv_is_undefined_for_a_test_that_is_never_positive():
    assert np.isnan(ppv_at(0.1, sensitivity=0, specificity=1))


def test_patients_needed():
    assert 385 <= patients_needed(0.5) <= 410  # the normal approximation gives 385; exact intervals are wider
    assert patients_needed(1.0) == 36  # 0.025 ** (1 / 36) is just above 0.9


@pytest.mark.parametrize(
    ("name", "training", "test", "reference"),
    [("bladder-simulated", [26, 95], [9, 23], [915, 3085]), ("bladderbatch", [6, 32], [2, 8], None)],
)
def test_the_split_is_the_papers(name, training, test, reference, rng):
    cohort = load_cohort(DATA / name / "study.toml")
    split = experiment(cohort).split(rng, cohort.y)
    assert split.training.X.shape[1] == 9
    assert (split.training.X.min(), split.training.X.max()) == pytest.approx((0, 1))
    assert np.bincount(split.training.y).tolist() == training
    assert np.bincount(split.test.y).tolist() == test
    assert (split.reference and np.bincount(split.reference.y).tolist()) == reference


def test_unused_rows_serve_as_the_reference_without_any_training_patient(tmp_path, rng):
    people = noise(rng, 600, 1).assign(y=np.arange(600) % 2, id=[f"p{number}" for number in range(600)])
    people["x0"] = rng.normal(size=600)
    cohort = cohort_of(tmp_path, pd.concat([people] * 2), "bladder", 'patient = "id"\nrepeated_rows = "visits"')
    split = experiment(cohort).split(rng, cohort.y)
    assert len(split.reference.y) > 900
    assert not np.isin(split.reference.X, split.training.X).any()


def test_shuffled_diagnoses_are_memorised_and_not_predicted(tmp_path, rng):
    table = noise(rng, 60, 9)
    cohort = cohort_of(tmp_path, table.assign(y=(table.sum(axis=1) > 0) * 1), "bladder")
    real, shuffled = (experiment(cohort).reruns({"paper": NETWORK}, 30, 0, each)["paper"] for each in (False, True))
    assert shuffled["training_accuracy"].min() == 1
    assert 0.4 < shuffled["accuracy"].mean() < 0.6 < real["accuracy"].mean()


def test_a_gain_is_paired_with_the_first_network():
    bladder = experiment(load_cohort(DATA / "bladderbatch/study.toml"))
    networks = {"paper": NETWORK, "same": NETWORK, "untrained": varied(NETWORK, max_epochs=0)}
    found = against_paper(bladder.reruns(networks, 10, 0), PAPER_TEST)
    assert found.gain["same"].low == found.gain["same"].high == 0
    assert found.gain["untrained"].high < 0
    assert (
        against_paper(bladder.reruns({"untrained": networks["untrained"], "paper": NETWORK}, 10, 0), PAPER_TEST)
        .gain["paper"]
        .low
        > 0
    )


def test_only_a_trainer_that_takes_the_rate_and_momentum_gets_them():
    given = [varied(NETWORK, trainer=name, learning_rate=0.7, momentum=0.95) for name in ("trainlm", "traingdm")]
    assert [(each.learning_rate, each.momentum) for each in given] == [(None, None), (0.7, 0.95)]


def test_reruns_against_the_paper_and_the_larger_test():
    network = varied(NETWORK, max_epochs=0).fit(np.eye(2), [0, 1])

    def summary(**references):
        tests = [PAPER_TEST, TwoByTwo(23, 0, 3, 6), TwoByTwo(20, 3, 0, 9)]
        reruns = {
            name: pd.DataFrame(Run(network, test, test, reference).measures() for test in tests)
            for name, reference in references.items()
        }
        return against_paper(reruns, PAPER_TEST)

    found = summary(first=TwoByTwo(90, 10, 50, 50), second=TwoByTwo(90, 10, 30, 70))
    assert found.as_good["first"] == pytest.approx(1 / 3)
    assert found.gain["second"].estimate == pytest.approx(0.1)
    assert found.means["specificity_miss"]["first"].estimate == pytest.approx(22 / 27 - 0.5)
    assert found.means["specificity"]["first"].high == 1
    assert np.isnan(summary(first=None).means["specificity_miss"]["first"].estimate)


@pytest.mark.parametrize(("effect", "holds"), [(3, True), (0, False)])
def test_the_claim_to_discriminate_needs_a_real_effect(tmp_path, rng, effect, holds):
    """The planted table has no batches, so the claim's `reason` does not apply."""
    y = np.arange(60) % 2
    cohort = cohort_of(tmp_path, noise(rng, 60, 9).add(effect * y / 3, axis=0).assign(y=y), "bladder")
    models = {"paper_network": Recipe(PREPARATION, NETWORK)}
    comparison = cross_validate(Diagnosis(), models, cohort.X, y * 1.0, cohort.groups, 2, 0)
    paper = load_paper("bladder")
    paper = paper.model_copy(
        update={
            "claims": [
                claim.model_copy(update={"reason": None}) for claim in paper.claims if claim.id == "discriminates"
            ]
        }
    )
    (judged,) = judge(paper, {"bladderbatch": {"comparison": {"models": comparison.scores}}})
    assert (judged.verdict == "consistent on stand-in") == holds


def test_the_papers_epochs_are_lowered_only_for_larger_tables():
    assert [affordable_epochs(6000, rows) for rows in (48, 153, 1000, 100_000)] == [6000, 6000, 140, 30]


def test_a_model_that_knows_only_the_batch_is_at_chance_within_it(rng):
    batch = rng.integers(2, size=400)
    y = (rng.random(400) < 0.1 + 0.8 * batch) * 1
    effect = batch_effect(predicted(y, batch * 1.0), pd.Series(batch).astype("category"))
    assert effect.batch_alone.low < 0.9 < effect.batch_alone.high
    assert effect.within_batch["regression"].estimate == 0.5
    unmixed = batch_effect(predicted(y, y * 1.0), pd.Series(y).astype("category"))
    assert unmixed.mixed == 0
    assert np.isnan(unmixed.within_batch["regression"].estimate)


def test_400_noise_inputs_give_no_model_an_edge(tmp_path, rng):
    cohort = cohort_of(tmp_path, noise(rng, 100, 400).assign(y=np.arange(100) % 2), "bladder")
    assert all(auc.low < 0.5 for auc in aucs(cohort))


def test_repeating_each_patient_four_times_flatters_only_the_published_arm(tmp_path, rng):
    people = noise(rng, 40, 9).assign(y=(np.arange(40) % 4 > 0) * 1)
    cohort = cohort_of(tmp_path, pd.concat([people] * 4), "bladder")
    assert all(auc.low < 0.5 for auc in aucs(cohort))
    assert experiment(cohort).reruns({"paper": NETWORK}, 3, 0)["paper"]["accuracy"].mean() > 0.9


def test_eight_controls_give_wide_intervals_and_four_are_refused(tmp_path, rng):
    table = noise(rng, 48, 3)
    cohort = cohort_of(tmp_path, table.assign(y=(np.arange(48) >= 8) * 1), "bladder")
    assert all(auc.high - auc.low > 0.4 for auc in aucs(cohort))
    with pytest.raises(InputError, match="Too few controls"):
        cohort_of(tmp_path, table.assign(y=(np.arange(48) >= 4) * 1), "bladder")
