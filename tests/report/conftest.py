"""A finished study of each kind of outcome, with curves, gaps and awkward text, and new patients for it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from medbp import BPClassifier, Recipe, Replication
from medbp.commands.predict import predict_table
from medbp.evaluation.validation import KEPT

SHARED = """
table = "table.csv"
held_out = "held-out.csv"
data_note = "Simulated <i>patients</i>"
labels = { marker = "</script><b>{x}&, ng/mL" }
reference = { stage = "III" }
inputs = ["age", "marker", "grade", "stage", "smoker"]
"""
SPECS = {
    "diagnosis": 'study = "breast"\noutcome = { column = "ill", positive = "yes" }',
    "amount": 'study = "pathway"\nadmission_inputs = ["age", "stage", "smoker"]\noutcome = { column = "stay" }',
    "survival": """study = "colorectal"
outcome = { time = "time", event = "status", event_value = "dead", unit = "months", horizon = [24, 23, 25] }
recurrence = { time = "free", event = "relapse", event_value = "yes" }""",
}


def patients(seed, rows):
    rng = np.random.default_rng(seed)
    age, marker = rng.normal(60, 10, rows).round(), rng.lognormal(size=rows).round(2)
    grade, stage, smoker = (rng.integers(levels, size=rows) for levels in (4, 3, 2))
    signal = 1.5 * np.abs(age - 60) / 10 + 0.5 * np.log(marker + 0.1) + (grade == 2) + 0.5 * (stage + smoker) - 2.2
    death, relapse = rng.exponential(40 * np.exp(-0.8 * signal), (2, rows))
    time = np.minimum(death, rng.uniform(12, 80, rows))
    inputs = pd.DataFrame(
        {
            "age": age,
            "marker": marker,
            "grade": grade,
            "stage": np.array(["I", "<img src=x>", "III"])[stage],
            "smoker": np.array(["no", "yes"])[smoker],
        }
    )
    return inputs.mask(rng.random(inputs.shape) < [0.03, 0.15, 0, 0.1, 0.05]).assign(
        ill=np.where(1.5 * signal + rng.logistic(size=rows) > 0, "yes", "no"),
        stay=np.ceil(np.exp(2 + 0.5 * signal + rng.normal(0, 0.25, rows))),
        time=np.ceil(time),
        status=np.where(death <= time, "dead", "alive"),
        free=np.ceil(np.minimum(relapse, time)),
        relapse=np.where(relapse < time, "yes", "no"),
    )


@dataclass
class Finished:
    study: Replication
    folder: Path

    def predict(self, rows):
        rows.to_csv(self.folder / "new.csv", index_label="number")  # a row with nothing in it would be skipped
        predict_table(self.folder / "out/model.json", self.folder / "new.csv", self.folder / "predictions.csv")
        return pd.read_csv(self.folder / "predictions.csv")


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    @cache
    def finished(kind):
        folder, table = tmp_path_factory.mktemp(kind), patients(0, 400)
        table.loc[3, ["ill", "stay", "time", "free"]] = np.nan  # so that rows used are not rows read
        table.to_csv(folder / "table.csv", index=False)
        (folder / "study.toml").write_text(SHARED + SPECS[kind])
        study = Replication(folder / "study.toml", folder / "out", quick=True, jobs=1)
        for endpoint in ["outcome", *{"amount": ["admission"], "survival": ["recurrence"]}.get(kind, [])]:
            models = {name: recipe for name, recipe in study.models(None).items() if name in KEPT}
            paper = {"paper_network": Recipe(estimator=BPClassifier(2, max_epochs=5))} if kind == "diagnosis" else {}
            study.validate(models | paper, endpoint)
        study.save()
        return Finished(study, folder)

    return finished


@pytest.fixture
def newcomers():
    """Inputs alone: some far out of range, one patient with only what is known at admission, and one with little."""
    rows = patients(1, 20).iloc[:, :5].astype({"grade": float})
    rows.loc[:4] = [
        [650, 1.0, 1, "I", "no"],
        [5, 9000, 7, "III", "yes"],
        [61.5, -3, 1.5, "I", "no"],
        [70, np.nan, np.nan, "III", "yes"],
        [np.nan, np.nan, 2, np.nan, np.nan],
    ]
    return rows
