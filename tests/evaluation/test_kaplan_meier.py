"""Expected values are from R's survival package: survfit with log-log limits, and survdiff."""

from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from medbp.evaluation.kaplan_meier import Incidence, curves_by, log_rank

COLON = pd.read_csv(Path(__file__).parents[2] / "data/colon-trial/table.csv")
DEAD = COLON["vital_status"] == "dead"


def test_the_colon_trial_by_treatment():
    found = curves_by(COLON["treatment"].astype("category"), np.column_stack([COLON["survival_days"], DEAD]), 1826)
    risks = [[0.4646293, 0.4109371, 0.5217537], [0.3659853, 0.3145515, 0.4229312], [0.4743315, 0.4208241, 0.5310339]]
    assert np.array(list(map(astuple, found.summary["risk"]))) == pytest.approx(np.array(risks), abs=1e-6)
    medians = [(2150, 1510, np.inf), (np.inf, 2720, np.inf), (2080, 1550, 2550)]
    assert list(map(astuple, found.summary["median"])) == medians
    assert found.summary["events"].tolist() == [161, 123, 168]
    assert found.at_risk.loc[[0, 1000, 2000]].T.to_numpy().tolist() == [
        [310, 203, 145],
        [304, 227, 170],
        [315, 211, 141],
    ]
    assert found.log_rank_p == pytest.approx(0.002904348)


def test_recurrence_with_death_competing():
    status = np.where(COLON["recurrence"] == "yes", 1, 2 * DEAD)
    (risk,) = Incidence(np.column_stack([COLON["recurrence_days"], status])).at(np.array([1826]))
    assert risk.estimate == pytest.approx(0.4859812923)
    assert (risk.high - risk.low) / 3.92 == pytest.approx(0.0164116528, rel=0.005)


def test_no_curve_rests_on_a_handful_or_steps_at_a_patients_own_time():
    time = np.random.default_rng(0).uniform(0, 100, 43)
    group = pd.Series(["many"] * 40 + ["few"] * 3, dtype="category")
    found = curves_by(group, np.column_stack([time, np.arange(43) % 2]), 99)
    assert list(found.summary.index) == ["many"]
    assert np.isnan(found.summary["risk"]["many"].estimate)
    assert not np.isin(found.risks.index, time).any()


def test_the_log_rank_test_is_of_the_event_alone():
    status, men = np.where(COLON["recurrence"] == "yes", 1, 2 * DEAD), (COLON["sex"] == "male").to_numpy()
    competing, censored = (np.column_stack([COLON["recurrence_days"], each]) for each in (status, status == 1))
    assert log_rank(competing, np.array([men, ~men])) == log_rank(censored, np.array([men, ~men]))


def test_a_group_without_events_is_not_known_to_be_safe():
    y = np.column_stack([np.repeat([5.0, 20], [30, 15]), np.zeros(45)])
    risk = curves_by(pd.Series(["low"] * 45, dtype="category"), y, 10).summary["risk"]["low"]
    assert astuple(risk) == pytest.approx((0, 0, 1 - 0.78198), abs=1e-5)  # binom.test(0, 15)


@pytest.mark.parametrize(("patients", "expected"), [(7, [np.nan] * 3), (11, [6, np.nan, np.nan]), (41, [21, 14, 27])])
def test_a_median_needs_five_patients_on_either_side(patients, expected):
    y = np.column_stack([np.arange(1.0, patients + 1), np.ones(patients)])
    assert astuple(Incidence(y).median()) == pytest.approx(expected, nan_ok=True)
