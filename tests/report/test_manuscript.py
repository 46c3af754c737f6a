"""report.html and report.docx for a spec that uses the report's keys, and `medbp validate` on its model."""

import json
import re

import docx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from medbp import InputError, Replication
from medbp.commands.predict import predict_table
from medbp.commands.validate import validate_model

SPEC = """
study = "breast"
table = "table.csv"
inputs = ["age", "cea", "stage"]
cut_offs = [0.1, 0.3]
[outcome]
column = "dx"
positive = "cancer"
[labels]
cea = "<b>{x}&\\u0007, ng/mL"
[reference]
stage = "II"
[benchmarks]
"Stage alone" = ["stage"]
"""


def patients(seed, rows=500):
    rng = np.random.default_rng(seed)
    age, cea, stage = rng.normal(60, 10, rows).round(), rng.lognormal(size=rows).round(2), rng.integers(3, size=rows)
    ill = (age - 60) / 10 + 1.2 * stage - 2 + rng.logistic(size=rows) > 0
    columns = {
        "age": age,
        "cea": np.where(rng.random(rows) < 0.2, np.nan, cea),
        "stage": np.array(["I", "II", "III"])[stage],
    }
    return pd.DataFrame(columns | {"dx": np.where(ill, "cancer", "benign")})


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manuscript")
    patients(0).to_csv(folder / "table.csv", index=False)
    (folder / "study.toml").write_text(SPEC)
    study = Replication(folder / "study.toml", folder / "out", quick=True)
    study.validate(study.models(None))
    study.save()
    return folder


def word_tables(run):
    return [
        [[cell.text for cell in row.cells] for row in table.rows]
        for table in docx.Document(run / "out/report.docx").tables
    ]


def test_table_1_counts_the_missing_and_table_2_shows_the_chosen_reference(run):
    first, second, *_ = ({row[0].strip(): row[1:] for row in table} for table in word_tables(run))
    assert first["Missing"][0].startswith(f"{patients(0)['cea'].isna().sum()} (")
    assert second["II"] == ["reference", "", "reference", ""]
    lower, higher = (float(second[stage][2].split()[0]) for stage in ("I", "III"))
    assert (np.log(lower), np.log(higher)) == pytest.approx((-1.2, 1.2), abs=0.5)


def test_users_text_stays_text(run):
    assert "<b>{x}& , ng/mL" in [row[0] for row in word_tables(run)[0]]
    assert "<b>" not in (run / "out/report.html").read_text()


def test_the_checklist_points_to_the_right_numbers(run):
    where = {row[0]: row[2] for row in word_tables(run)[-1]}
    assert len(where) == 28
    assert (where["20"], where["17"]) == ("Figure 1; Table 1", "The author must supply it")
    assert re.search(f"{where['15'].split(';')[0]}\u2003Sensitivity", (run / "out/report.html").read_text())


def test_the_methods_tell_only_what_was_done(run):
    text = " ".join(paragraph.text for paragraph in docx.Document(run / "out/report.docx").paragraphs)
    for done in ("1 × 5-fold", "imputed 20 times", "Stage alone (stage)", "Cut-offs were given in advance"):
        assert done in text
    for not_done in ("test set", "were selected", "censor", "network follows"):
        assert not_done not in text


def test_validate_judges_what_predict_gives(run):
    new = patients(1).assign(age=lambda table: table["age"] + 15)  # older, and no sicker
    new.to_csv(run / "new.csv", index=False)
    validate_model(run / "out/model.json", run / "new.csv", run / "later", None)
    predict_table(run / "out/model.json", run / "new.csv", run / "predictions.csv")
    scores = json.loads((run / "later/results.json").read_bytes())["comparison"]["models"]
    for model in ("regression", "tuned_network"):
        risk = pd.read_csv(run / "predictions.csv")[f"{model}_risk"]
        assert scores[model]["auc"]["estimate"] == pytest.approx(roc_auc_score(new["dx"] == "cancer", risk), abs=1e-4)
        assert scores[model]["calibration_intercept"]["high"] < -0.8  # a refitted model would be right on average


@pytest.mark.parametrize(
    ("table", "out", "message"),
    [
        (patients(1).drop(columns="cea"), "x", "lacks"),
        (patients(1), "out", "holds a run"),
        (patients(0), "x", "fitted to"),
    ],
)
def test_validate_refuses_what_would_mislead_or_lose_a_report(run, table, out, message):
    table.to_csv(run / "other.csv", index=False)
    with pytest.raises(InputError, match=message):
        validate_model(run / "out/model.json", run / "other.csv", run / out, None)
