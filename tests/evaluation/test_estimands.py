"""From a simulated table to saved predictions: is each number the quantity that a user will take it for?"""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from medbp.cohort import load_cohort
from medbp.commands.predict import predict_table
from medbp.evaluation.fitting import fit
from medbp.evaluation.lineup import line_up
from medbp.evaluation.models import RIVALS, STRAIGHT, rivals
from medbp.evaluation.saved_model import SavedModel
from medbp.evaluation.tasks import Continuous, Diagnosis, Survival
from medbp.evaluation.validation import validate

ROWS = 1000
ILL = 'study = "breast"\n[outcome]\ncolumn = "ill"\npositive = true'
STAY = 'study = "pathway"\n[outcome]\ncolumn = "stay"'
DEATH = (
    'study = "colorectal"\n[outcome]\ntime = "days"\nevent = "dead"\nevent_value = true\nunit = "days"\nhorizon = 30'
)
RELAPSE = '\n[recurrence]\ntime = "free_days"\nevent = "relapsed"\nevent_value = true'
TASKS = {"diagnosis": Diagnosis(), "pathway": Continuous(), "survival": Survival(30, "days")}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def people(rng):
    return pd.DataFrame({"a": rng.normal(size=ROWS).round(2), "b": rng.normal(size=ROWS).round(2)})


@pytest.fixture
def load(tmp_path):
    def load(table, spec, inputs=("a", "b")):
        table.to_csv(tmp_path / "t.csv", index=False)
        (tmp_path / "study.toml").write_text(f'table = "t.csv"\ninputs = {list(inputs)}\n{spec}\n')
        return load_cohort(tmp_path / "study.toml")

    return load


@pytest.fixture
def predict(tmp_path):
    """Save both rivals for each named cohort, and predict a table as `medbp predict` does."""

    def final(cohort):
        task = TASKS[cohort.spec.kind]
        return {
            name: fit(each, task, cohort.X, cohort.y * 1.0, cohort.groups, 0) for name, each in models(task).items()
        }

    def predict(table, **cohorts):
        saved = SavedModel.of({name: (cohort, final(cohort)) for name, cohort in cohorts.items()})
        (tmp_path / "model.json").write_bytes(saved.to_json())
        table.to_csv(tmp_path / "new.csv", index=False)
        predict_table(tmp_path / "model.json", tmp_path / "new.csv", tmp_path / "out.csv")
        return pd.read_csv(tmp_path / "out.csv")

    return predict


def models(task):
    return line_up(task, rivals(task)["regression"])


def validated(cohort):
    return validate(cohort, TASKS[cohort.spec.kind], models(TASKS[cohort.spec.kind]), seed=0, quick=True)


def each_rival(found, column):
    return found[[f"{model}_{column}" for model in RIVALS]]


def followed(people, life, longest=2000):
    return people.assign(days=np.minimum(life, longest), dead=life <= longest)


def test_the_ranking_that_counts_is_that_up_to_the_horizon(load, people, rng):
    early, late = rng.exponential(150 * np.exp(-1.2 * people.a)), 30 + rng.exponential(300 * np.exp(-2 * people.b))
    scores = validated(load(followed(people, np.ceil(np.where(early < 30, early, late))), DEATH)).comparison
    best = scores.task.main_score(scores.y, people[["a"]].to_numpy(), scores.folds[0]).value
    assert [scores.main_score(model).estimate for model in RIVALS] == pytest.approx([best] * 2, abs=0.015)


@pytest.mark.parametrize("on_day_zero", [0, 0.07])
def test_the_mean_risk_at_a_short_horizon_is_the_share_who_died(load, predict, people, rng, on_day_zero):
    life = np.where(rng.random(ROWS) < on_day_zero, 0, np.ceil(1000 * rng.weibull(0.7, ROWS) * np.exp(-people.a / 2)))
    cohort = load(followed(people, life), DEATH)
    found = predict(people, outcome=cohort)
    assert len(cohort) == ROWS
    assert each_rival(found, "risk").mean().tolist() == pytest.approx([np.mean(life <= 30)] * 2, abs=0.006)
    assert set(found["horizon"]) == {"30 days"}


def test_death_competes_with_recurrence_and_an_unknown_recurrence_costs_survival_nothing(load, predict, people, rng):
    life, free = rng.exponential(25 * np.exp(-people.a)) + 0.1, rng.exponential(40 * np.exp(-people.b / 2)) + 0.1
    table = followed(people, life).assign(free_days=np.minimum(free, life), relapsed=(free < life).astype(object))
    table.loc[800:, ["free_days", "relapsed"]] = None
    cohort = load(table.round(3), DEATH + RELAPSE)
    found = predict(people[:800], outcome=cohort, recurrence=cohort.recurrence)
    assert (len(cohort), len(cohort.recurrence)) == (ROWS, 800)
    relapsed = np.mean((free < np.minimum(life, 30))[:800])
    assert each_rival(found, "recurrence_risk").mean().tolist() == pytest.approx([relapsed] * 2, abs=0.012)
    free_days = each_rival(found, "recurrence_restricted_mean").to_numpy()
    assert (free_days <= each_rival(found, "restricted_mean").to_numpy()).all()
    assert free_days.mean() == pytest.approx(np.minimum(table.free_days[:800], 30).mean(), rel=0.04)


@pytest.mark.parametrize("gaps_tell", [0, 1.5])
def test_patients_with_a_gap_are_calibrated_as_a_group(load, predict, people, rng, gaps_tell):
    gap = rng.random(ROWS) < 0.3
    ill = rng.random(ROWS) < expit(1.5 * people.b - 1.5 + gaps_tell * gap)
    table = people.assign(b=np.exp(1.2 * people.b + 1).round(2).mask(gap), ill=ill)
    found = predict(table[gap], outcome=load(table, ILL))
    assert each_rival(found, "risk").mean().tolist() == pytest.approx([ill[gap].mean()] * 2, abs=0.015)


@pytest.mark.parametrize("shape", ["measurement", "grade"])
def test_one_curve_in_one_input_is_no_win_for_the_network(load, people, rng, shape):
    table = people.assign(b=people.b.clip(-2, 2).round()) if shape == "grade" else people
    validation = validated(load(table.assign(ill=rng.random(ROWS) < expit(table.a + table.b**2 - 1.5)), ILL))
    assert validation.comparison.winner == "neither"
    assert validation.comparison.difference(STRAIGHT).high < -0.04


def test_regression_keeps_to_straight_lines_when_they_are_true():
    def bends(seed):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(200, 8))
        y = (rng.random(200) < expit(X[:, :4].sum(axis=1))) * 1.0
        return fit(rivals(Diagnosis())["regression"], Diagnosis(), X, y, np.arange(200), seed).setting.bends

    assert sum(map(bends, range(10))) <= 2


def test_a_median_is_a_median_and_a_mean_is_a_mean(load, predict, people, rng):
    table = people.assign(stay=np.exp(1.5 + people.a / 2 + rng.normal(0, 0.7, ROWS)).round(1) + 0.1)
    found = predict(table, outcome=load(table, STAY))
    assert each_rival(found, "prediction").gt(table.stay, axis=0).mean().tolist() == pytest.approx([0.5] * 2, abs=0.02)
    means = [*each_rival(found, "mean").mean(), found["expected_stay"].mean()]
    assert means == pytest.approx([table.stay.mean()] * 3, rel=0.02)
    assert found["median_stay"].mean() == pytest.approx(table.stay.median(), rel=0.02)


@pytest.mark.parametrize("admission", [True, False])
def test_a_row_without_its_in_stay_inputs_gets_the_admission_model_or_no_number(load, predict, people, rng, admission):
    stay = (12 + 1.5 * people.a + rng.normal(0, 2, ROWS)).round(1)
    table = people.assign(stay=stay, infusion=(0.7 * stay + rng.normal(0, 0.7, ROWS)).round(1))
    cohort = load(table, 'admission_inputs = ["a", "b"]\n' * admission + STAY, ["a", "b", "infusion"])
    early = {"admission": cohort.with_inputs(["a", "b"])} if admission else {}
    new = table.assign(infusion=table.infusion.mask(table.index >= 100))
    found = predict(new, outcome=cohort, **early)
    assert set(found["model_used"][:100]) == {"all inputs"}
    later = found[100:]
    if admission:
        assert set(later["model_used"]) == {"admission inputs"}
        assert later.stay.between(later.regression_low, later.regression_high).mean() == pytest.approx(0.9, abs=0.02)
    else:
        assert each_rival(later, "prediction").isna().all(axis=None)
        assert later["medbp_flags"].str.startswith("no prediction").all()


def test_an_unseen_category_counts_as_missing_and_is_flagged(load, predict, people, rng):
    nodes = np.where(people.index < 2, "N3", rng.choice(["N1", "N2"], ROWS))
    table = people.assign(nodes=nodes, ill=(rng.random(ROWS) < expit(people.a - 1)) | (nodes == "N3"))
    new = pd.DataFrame({"a": 0.0, "nodes": ["N0", "N3", None, "N1", "N2"]})
    found = predict(new, outcome=load(table, ILL, ["a", "nodes"]))
    assert (each_rival(found[:3], "risk").nunique() == 1).all()
    assert found["regression_risk"][0] == pytest.approx(found["regression_risk"][3:].mean(), abs=0.01)
    assert found["medbp_flags"].notna().tolist() == [True, True, True, False, False]


def test_the_external_table_is_predicted_and_never_learnt(load, people, rng, tmp_path):
    there = people.sample(frac=1, random_state=0) + 0.003
    there.assign(ill=rng.random(ROWS) < expit(-2 * there.a)).to_csv(tmp_path / "there.csv", index=False)
    cohort = load(people.assign(ill=rng.random(ROWS) < expit(2 * people.a)), f'external = "there.csv"\n{ILL}')
    external = validated(cohort).external
    assert max(external.main_score(model).high for model in RIVALS) < 0.25


def test_the_mean_of_a_skewed_amount_is_right_in_a_group_that_varies_more():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=4000), icu := rng.random(4000) < 0.15])
    y = np.exp(2 + 0.5 * X[:, 0] + rng.normal(size=4000) * np.where(icu, 1.1, 0.3))
    for recipe in rivals(Continuous()).values():
        fitted = fit(recipe, Continuous(), X, y, np.arange(4000), 0)
        median, _, _, mean = fitted.predict(X).T
        assert fitted.setting.coding.log
        assert [mean[icu].mean(), mean[~icu].mean()] == pytest.approx([y[icu].mean(), y[~icu].mean()], rel=0.08)
        assert median[icu].mean() == pytest.approx(median[~icu].mean(), rel=0.12)
