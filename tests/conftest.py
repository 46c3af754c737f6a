import json
import tomllib

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config

from medbp.cohort import load_cohort

OUTCOMES = {
    "breast": {"column": "ill", "positive": "yes"},
    "bladder": {"column": "ill", "positive": "yes"},
    "diabetes": {"column": "ill", "positive": "yes"},
    "pathway": {"column": "stay"},
    "colorectal": {"time": "time", "event": "status", "event_value": "dead", "unit": "days", "horizon": 700},
}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(key)} = {toml(item)}" for key, item in value.items() if item is not None) + "}"
    return json.dumps(value, ensure_ascii=False)


@pytest.fixture(autouse=True)
def one_process():
    """A `Replication` in an earlier test leaves workers in use, which a monkeypatch would not reach."""
    with parallel_config(n_jobs=1):
        yield


@pytest.fixture
def offered():
    """The keys of the last line in a refusal that holds `words`, read as the spec would read it."""

    def offered(refusal, words):
        lines = [line for line in str(refusal.value).splitlines() if line.startswith("  ") and words in line]
        return tomllib.loads(lines[-1])

    return offered


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def people(rng):
    """Invented patients with an outcome for each kind of study."""
    n = 200
    return pd.DataFrame(
        {
            "id": [f"{4100 + i:07d}" for i in range(n)],
            "name": [f"Planted{i}" for i in range(n)],
            "age": rng.integers(30, 90, n),
            "marker": rng.lognormal(1.5, 1, n).round(1) + 0.5,
            "stage": rng.choice(["I", "II", "III", "IV"], n),
            "smoker": rng.choice(["yes", "no"], n),
            "ill": rng.choice(["yes", "no"], n),
            "stay": rng.integers(2, 30, n),
            "time": rng.integers(10, 2000, n),
            "status": rng.choice(["dead", "alive"], n),
        }
    )


@pytest.fixture
def load(tmp_path):
    """Load a frame, or a file already in tmp_path. `outcome` changes the study's usual keys."""

    def load(table, study="breast", outcome=None, **keys):
        if isinstance(table, pd.DataFrame):
            table.to_csv(tmp_path / "table.csv", index=False)
            table = "table.csv"
        usual = {"study": study, "table": table, "inputs": ["age", "marker", "stage", "smoker"]}
        keys = usual | keys | {"outcome": OUTCOMES[study] | (outcome or {})}
        text = "\n".join(f"{key} = {toml(value)}" for key, value in keys.items())
        (tmp_path / "study.toml").write_text(text, encoding="utf-8")
        return load_cohort(tmp_path / "study.toml")

    return load
