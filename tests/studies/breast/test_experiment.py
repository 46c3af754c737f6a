from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from medbp import BPRegressor
from medbp.cohort import load_cohort
from medbp.papers import load_paper
from medbp.studies.breast.experiment import Experiment, against_paper

TABLE6 = pd.DataFrame(load_paper("breast").facts["table6"]).set_index("hidden")


def experiment(X, y, hidden=(7,)):
    network = BPRegressor(validation_fraction=0.25)
    return Experiment(X, np.column_stack([1 - y, y]) * 1.0, network, hidden, 500, 15).fitted_to_table()


def test_wisconsin_matches_an_independent_numpy_implementation():
    cohort = load_cohort(Path(__file__).parents[3] / "data/wisconsin/study.toml")
    reruns = experiment(cohort.X, cohort.y).reruns(60, seed=0)
    assert 0.950 < reruns["unused_accuracy"].mean() < 0.975
    assert 10 <= reruns["epochs"].median() <= 15


def test_a_small_table_keeps_rows_for_every_purpose():
    small = experiment(np.zeros((40, 1)), np.arange(40) % 2)
    assert (small.training_rows, small.test_rows) == (24, 8)


def test_as_good_compares_sorted_tables():
    tables = [[15] * 5 + [14] * 3, [15] * 4 + [14] * 4, [15] * 7 + [13], [15] * 8]
    reruns = pd.DataFrame(
        {"rerun": rerun, "hidden": hidden, "accuracy": right / 15, "unused_accuracy": 0.9 + 0.01 * (hidden in (6, 7))}
        for rerun, table in enumerate(tables)
        for hidden, right in zip(TABLE6.index, table, strict=True)
    ).assign(epochs=12, poorly_separated=False, unused_poorly_separated=0.0)
    found = against_paper(reruns, TABLE6, [6, 7])
    assert found["as_good"].estimate == 0.5
    assert found["advantage"].estimate == pytest.approx(0.01)
    assert found["sizes_covering_epochs"] == 2
