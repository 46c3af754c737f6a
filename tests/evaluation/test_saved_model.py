import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands.hospital import write_study

from medbp.cohort import InputError, load_cohort
from medbp.commands.predict import predict_table
from medbp.evaluation import prediction
from medbp.evaluation.fitting import fit
from medbp.evaluation.lineup import line_up
from medbp.evaluation.models import RIVALS, rivals
from medbp.evaluation.saved_model import SavedModel
from medbp.evaluation.selection import Strongest
from medbp.evaluation.tasks import Continuous, Diagnosis, Survival

FORMAT_1 = Path(__file__).with_name("format-1")
TASKS = {"bladder": Diagnosis(), "pathway": Continuous(), "colorectal": Survival(24)}


@pytest.mark.parametrize("study", TASKS)
def test_a_reloaded_model_predicts_what_it_did_in_memory(tmp_path, study):
    write_study(tmp_path, study)
    cohort, task = load_cohort(tmp_path / "study.toml"), TASKS[study]
    recipes = line_up(task, rivals(task)["regression"], Strongest(3) if study == "bladder" else None)
    fitted = {name: fit(each, task, cohort.X, cohort.y * 1.0, cohort.groups, 0) for name, each in recipes.items()}
    (tmp_path / "model.json").write_bytes(SavedModel.of({"outcome": (cohort, fitted)}).to_json())
    endpoint = SavedModel.load(tmp_path / "model.json").endpoints["outcome"]
    for name in RIVALS:
        reloaded = endpoint.models[name].fitted(endpoint.task)
        np.testing.assert_allclose(reloaded.predict(cohort.X), fitted[name].predict(cohort.X), rtol=1e-10)


@pytest.mark.parametrize("cells_at_once", [prediction.CELLS_AT_ONCE, 50])
@pytest.mark.parametrize("study", TASKS)
def test_stored_files_of_format_1_still_give_their_predictions(tmp_path, monkeypatch, study, cells_at_once):
    """These files stand for what users have stored. Never regenerate them."""
    monkeypatch.setattr(prediction, "CELLS_AT_ONCE", cells_at_once)
    predict_table(FORMAT_1 / f"{study}.json", FORMAT_1 / "patients.csv", tmp_path / "now.csv")
    now, then = pd.read_csv(tmp_path / "now.csv"), pd.read_csv(FORMAT_1 / f"{study}-predictions.csv")
    pd.testing.assert_frame_equal(now[then.columns], then, atol=2e-6)
    assert len(load_cohort(FORMAT_1 / f"{study}.toml")) == len(then)


def test_a_recurrence_of_format_1_keeps_its_figures_under_a_name_that_says_what_they_are(tmp_path):
    said = predict_table(FORMAT_1 / "recurrence.json", FORMAT_1 / "new-patients.csv", tmp_path / "now.csv")
    now, then = pd.read_csv(tmp_path / "now.csv"), pd.read_csv(FORMAT_1 / "recurrence-predictions.csv")
    then = then.rename(columns=lambda name: name + "_ignoring_death" * ("_recurrence_" in name))
    pd.testing.assert_frame_equal(now[then.columns], then, atol=2e-6)
    assert "regression_recurrence_risk" not in now
    assert "nobody dies first" in said
    assert len(load_cohort(FORMAT_1 / "recurrence.toml").recurrence) == 120


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model.update(format=3), "later release"),
        (lambda model: model["inputs"]["columns"].clear(), "damaged"),
        (lambda model: model["endpoints"]["outcome"]["models"]["tuned_network"]["networks"].clear(), "damaged"),
        (
            lambda model: model["endpoints"]["outcome"]["models"]["regression"]["linear"]["coefficients"].pop(),
            "damaged",
        ),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, damage, message):
    model = json.loads((FORMAT_1 / "bladder.json").read_bytes())
    damage(model)
    (tmp_path / "model.json").write_text(json.dumps(model))
    with pytest.raises(InputError, match=message):
        SavedModel.load(tmp_path / "model.json")
