"""Expected values are from R's survival package: survfit with log-log limits, and survdiff."""

from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from medbp.evaluation.kaplan_meier import Incidence, curves_by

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
