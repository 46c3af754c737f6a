import numpy as np
import pandas as pd

from medbp.cohort import load_cohort
from medbp.evaluation.comparison import Comparison
from medbp.evaluation.subgroups import by_subgroup
from medbp.evaluation.tasks import Diagnosis


def test_long_codes_stay_apart_and_years_are_cut_in_the_middle(tmp_path):
    rng, rows = np.random.default_rng(0), 280
    y, risk = rng.integers(2, size=rows), rng.random(rows)
    table = {"site": 3201001 + np.arange(rows) % 2, "intake": 2008 + np.arange(rows) % 14, "x": risk, "y": y}
    pd.DataFrame(table).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "study.toml").write_text(
        'study = "breast"\ntable = "t.csv"\ninputs = ["x", "site", "intake"]\nsubgroups = ["site", "intake"]\n'
        '[outcome]\ncolumn = "y"\npositive = 1\n'
    )
    predictions = dict.fromkeys(["regression", "tuned_network"], risk[np.newaxis])
    comparison = Comparison(Diagnosis(), y * 1.0, np.arange(rows), np.zeros((1, rows), dtype=int), predictions)
    found = by_subgroup(comparison, load_cohort(tmp_path / "study.toml"))["rows"].to_dict()
    assert found == dict.fromkeys(["site: 3201001", "site: 3201002", "intake: ≤ 2014", "intake: > 2014"], 140)
