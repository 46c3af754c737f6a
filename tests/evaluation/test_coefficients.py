"""Table 2, against R's mice, statsmodels and planted truths."""

from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, ndtr

from medbp.cohort import load_cohort
from medbp.evaluation.coefficients import Associations, table_2_schema
from medbp.evaluation.imputation import Pooled, impute
from medbp.evaluation.tasks import Continuous, Diagnosis, Survival
from medbp.evaluation.unpenalised import Fit


def associations(task, y, groups=None, **columns):
    groups = np.arange(len(y)) if groups is None else groups
    return Associations(task, pd.DataFrame(columns), y, groups, list(columns))


@pytest.mark.parametrize(
    ("freedom", "pool_scalar"),
    [(np.inf, [0.56, 0.0601161, 1.0598839, 0.0288345]), (29, [0.56, 0.0267225, 1.0932775, 0.0408498])],
)
def test_rubins_rules_match_mice(freedom, pool_scalar):
    each = zip([0.5, 0.7, 0.4, 0.65, 0.55], [0.04, 0.05, 0.045, 0.04, 0.05], strict=True)
    fits = [Fit(np.array([estimate]), np.array([[variance]]), np.ones(1), freedom) for estimate, variance in each]
    assert Pooled(fits).estimates(np.eye(1))[:, 0] == pytest.approx(pool_scalar, abs=1e-6)


def test_imputed_hazard_ratios_match_mice_on_the_colon_trial():
    cohort = load_cohort(Path(__file__).parents[2] / "data/colon-trial/study.toml")
    cohort = cohort.with_inputs(["age", "sex", "positive_nodes", "differentiation"])
    frame = pd.DataFrame(cohort.X, columns=cohort.schema.names)
    fit = Associations(Survival(1826), frame, cohort.y, cohort.groups, cohort.schema.sources).multivariable()
    mice = np.array(
        [
            [0.0051, -0.0027, 0.013],
            [-0.0008, -0.1867, 0.1851],
            [0.0888, 0.0711, 0.1065],
            [0.3423, 0.0999, 0.5847],
            [0.0366, -0.2871, 0.3603],
        ]
    )
    ours = np.log(list(map(astuple, fit.table["effect"]))) / fit.table[["per"]].to_numpy()
    assert (fit.rows, fit.imputations) == (929, 20)
    assert (np.abs(ours - mice) < 0.05 * (mice[:, 2:] - mice[:, 1:2])).all()


def test_imputation_recovers_an_effect_that_complete_rows_get_wrong(rng):
    x = rng.normal(size=3000)
    y = 10 + x + rng.normal(size=3000)
    seen = np.where(rng.random(3000) < expit(1.5 * (y - 10.5)), np.nan, x)
    effect = associations(Continuous(), y, x=seen).multivariable().table["effect"]["x"]
    known = ~np.isnan(seen)
    assert np.polyfit(x[known], y[known], 1)[0] < 0.9
    assert effect.estimate == pytest.approx(1, abs=0.06)
    whole = associations(Continuous(), y, x=x).multivariable().table["effect"]["x"]
    assert effect.high - effect.low > 1.1 * (whole.high - whole.low)


def test_an_imputed_category_is_a_category(rng):
    X = np.eye(3)[rng.integers(3, size=200), 1:]
    X[:40] = np.nan
    for completed in impute(X, rng.normal(size=(200, 1)), [np.array([0, 1])]):
        assert set(map(tuple, completed)) == {(0, 0), (1, 0), (0, 1)}


@pytest.mark.parametrize("copies", [1, 2])
def test_odds_ratios_alone_and_adjusted_match_statsmodels(rng, copies):
    patients = np.repeat(np.arange(300), copies)
    cause = rng.normal(size=300)[patients]
    bystander, y = cause + rng.normal(size=len(cause)), (cause + rng.logistic(size=300)[patients] > 0) * 1.0
    found = associations(Diagnosis(), y, patients, cause=cause, bystander=bystander)
    how = {} if copies == 1 else {"cov_type": "cluster", "cov_kwds": {"groups": patients}}
    for table, X in (
        (found.everything().univariable, bystander),
        (found.multivariable().table, np.column_stack([cause, bystander])),
    ):
        theirs = sm.GLM(y, sm.add_constant(X), sm.families.Binomial()).fit(**how)
        assert np.log(astuple(table["effect"]["bystander"])[1:]) == pytest.approx(theirs.conf_int()[-1], abs=1e-5)
        assert table["p"]["bystander"] == pytest.approx(theirs.pvalues[-1], rel=1e-3)


def test_only_the_input_that_bends_gets_a_curve_and_it_follows_the_truth(rng):
    u_shaped, straight = rng.normal(size=(2, 4000))
    y = (0.5 * u_shaped**2 + straight - 1 + rng.logistic(size=4000) > 0) * 1.0
    curves = associations(Diagnosis(), y, straight=straight, u_shaped=u_shaped).everything().curves
    assert list(curves) == ["u_shaped"]
    curve = curves["u_shaped"]
    truth = 0.5 * (curve.effects.index**2 - curve.reference**2)
    assert np.log([effect.estimate for effect in curve.effects]) == pytest.approx(truth, abs=0.35)


def test_the_test_for_a_curve_counts_the_variance_between_imputations():
    fits = [Fit(np.array([estimate]), np.array([[0.04]]), np.ones(1)) for estimate in (0.2, 0.5, 0.8)]
    z = 0.5 / np.sqrt(0.04 + (1 + 1 / 3) * 0.09)
    assert Pooled(fits).joint_p(np.array([0])) == pytest.approx(2 * ndtr(-z))


def test_imputations_disagree_as_much_as_the_known_rows_leave_in_doubt(rng):
    y, noise = rng.normal(size=(2, 2000, 1))
    x = 0.8 * y + 0.6 * noise
    x[100:] = np.nan
    means = [completed.mean() for completed in impute(x, y, [np.array([0])])]
    assert np.std(means) == pytest.approx(0.6 / np.sqrt(100), rel=0.5)


def test_imputation_keeps_a_hazard_ratio(rng):
    x = rng.normal(size=1000)
    death, lost = rng.exponential(np.exp(-0.7 * x)), rng.uniform(0, 4, 1000)
    y = np.column_stack([np.minimum(death, lost), death < lost])
    fit = associations(Survival(1), y, x=np.where(np.arange(1000) % 2, x, np.nan)).multivariable()
    assert np.log(fit.table["effect"]["x"].estimate) == pytest.approx(0.7, abs=0.15)


def test_a_reference_that_no_patient_has_yields_to_the_next(load, people):
    cohort = load(people, reference={"stage": "III"})
    lacking = replace(cohort, inputs=cohort.inputs.assign(stage=cohort.inputs["stage"].mask(people["stage"] == "III")))
    assert [table_2_schema(each).select(["stage"]).columns[0].levels[0] for each in (cohort, lacking)] == ["III", "I"]


def test_a_treatment_is_adjusted_for_the_curve_of_its_confounder(rng):
    nodes = rng.normal(size=4000)
    treated = (nodes**2 - 1 + rng.logistic(size=4000) > 0) * 1.0
    y = (0.7 * nodes**2 - 0.5 * treated - 1 + rng.logistic(size=4000) > 0) * 1.0
    found = associations(Diagnosis(), y, nodes=nodes, treated=treated)
    assert found.multivariable().table["effect"]["treated"].low > np.exp(-0.2)
    assert np.log(found.everything().table["effect"]["treated"].estimate) == pytest.approx(-0.5, abs=0.15)
