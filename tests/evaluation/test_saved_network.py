"""Each paper's own network, through model.json to `medbp predict`."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from medbp import BPClassifier, BPRegressor, InputError, Recipe
from medbp.commands.predict import predict_table
from medbp.evaluation.fitting import fit
from medbp.evaluation.lineup import line_up
from medbp.evaluation.models import mean_imputer
from medbp.evaluation.saved_model import SavedModel
from medbp.evaluation.saved_network import SavedNetwork
from medbp.evaluation.selection import Strongest
from medbp.evaluation.tasks import task_for
from medbp.studies.colorectal.cleaning import Cleaning
from medbp.studies.colorectal.models import PaperNetwork, paper_recipe
from medbp.studies.diabetes.coding import MostFrequent, Present
from medbp.studies.pathway.experiment import OnSample

NETWORK = BPRegressor(3, max_epochs=10, l2=0.01, validation_fraction=0)
UNSCALED = BPRegressor(3, max_epochs=10, l2=0.001, validation_fraction=0, scale=False)
RECIPES = {
    "breast": lambda cohort: Recipe(mean_imputer(), NETWORK, target=np.column_stack([1.0 - cohort.y, cohort.y])),
    "bladder": lambda _: Recipe(make_pipeline(mean_imputer(), MinMaxScaler(), Strongest(5)), UNSCALED),
    "diabetes": lambda _: Recipe(make_pipeline(Present(), MostFrequent(5)), NETWORK),
    "pathway": lambda _: Recipe(mean_imputer(), OnSample(NETWORK, 150)),
    "colorectal": lambda cohort: paper_recipe(Cleaning(5), PaperNetwork(UNSCALED), cohort, cohort),
}


@pytest.fixture
def table(people, rng):
    """Every marker and time belongs to one patient alone, and an odd number of markers makes their median one."""
    marker = rng.lognormal(1.5, 0.5, len(people)).round(6)
    return people.assign(
        marker=np.where(people.index < 21, np.nan, marker),
        ill=np.where(marker + rng.normal(size=len(people)) > 4.5, "yes", "no"),
        time=(rng.exponential(4000 / marker) + 1).round(6),
        relapse=rng.choice(["yes", "no"], len(people)),
    )


def fit_paper(cohort, recipe):
    return fit(recipe, task_for(cohort.spec), cohort.X, cohort.y * 1.0, cohort.groups, 0)


def save(folder, papers):
    """`papers` has a cohort and its fitted network for each endpoint. Regression stands in for both rivals."""
    final = {}
    for name, (cohort, paper) in papers.items():
        recipes = line_up(task_for(cohort.spec))
        baseline, regression = (fit_paper(cohort, recipes[each]) for each in ("baseline", "straight_regression"))
        models = {"baseline": baseline, "regression": regression, "tuned_network": regression, "paper_network": paper}
        final[name] = cohort, models
    (folder / "model.json").write_bytes(SavedModel.of(final).to_json())


def predicted(folder):
    said = predict_table(folder / "model.json", folder / "table.csv", folder / "new.csv")
    return pd.read_csv(folder / "new.csv"), said


@pytest.mark.parametrize("study", RECIPES)
def test_predict_gives_what_the_fitted_network_gave(load, table, tmp_path, study):
    cohort = load(table, study, public=True)
    paper = fit_paper(cohort, RECIPES[study](cohort))
    save(tmp_path, {"outcome": (cohort, paper)})
    found = predicted(tmp_path)[0]["paper_network_" + ("prediction" if study == "pathway" else "risk")]
    assert found.std() > 0.01
    assert found.to_numpy() == pytest.approx(paper.task.best_guess(paper.predict(cohort.X)), abs=1e-6)
    assert found.between(0, np.inf if study == "pathway" else 1).all()


def test_the_time_and_the_recurrence_score_are_the_networks_own_outputs(load, table, tmp_path):
    recurrence = {"time": "earlier", "event": "relapse", "event_value": "yes"}
    table["earlier"] = table["time"] * np.where(table["relapse"] == "yes", 0.5, 1)
    cohort = load(table, "colorectal", public=True, recurrence=recurrence)
    papers = {
        name: (each, fit_paper(each, paper_recipe(Cleaning(5), PaperNetwork(UNSCALED), cohort, each)))
        for name, each in {"outcome": cohort, "recurrence": cohort.recurrence}.items()
    }
    save(tmp_path, papers)
    (found, said), first, second = predicted(tmp_path), papers["outcome"][1], papers["recurrence"][1]
    outputs = first.estimators[0].model_.predict(first.preparation.transform(cohort.X))
    assert found["paper_network_time"].to_numpy() == pytest.approx(outputs[:, 0].clip(0), abs=1e-6)
    assert found["paper_network_recurrence_score"].to_numpy() == pytest.approx(outputs[:, 1], abs=1e-6)
    assert found["paper_network_recurrence_risk"].to_numpy() == pytest.approx(second.predict(cohort.X)[:, -1], abs=1e-6)
    assert "no probability" in said


@pytest.mark.parametrize("study", RECIPES)
def test_no_patients_value_is_saved_and_rounding_changes_little(load, table, study):
    cohort = load(table, study)
    paper = fit_paper(cohort, RECIPES[study](cohort))
    saved = SavedNetwork.of(paper, cohort)
    numbers = np.array(re.findall(r"\d+\.\d+(?:e-?\d+)?", saved.model_dump_json()), dtype=float)
    secrets = np.append(table["marker"].dropna(), table["time"])
    assert np.abs(numbers[:, np.newaxis] - secrets).min() > 1e-7
    values = [value for each in saved.columns for value in (each.fill, each.low, each.high, each.above) if value]
    assert values == pytest.approx(np.round(values, 3), abs=1e-12)
    stored, exact = saved.predict(paper.task, cohort.X)[0], paper.predict(cohort.X)
    assert np.abs(stored - exact).mean() < 0.02 * exact.mean()


def test_a_column_that_one_patient_fills_gives_nothing_away(load, table):
    cohort = load(table)
    cohort.X[1:, 0], cohort.X[0, 0] = np.nan, 87
    saved = SavedNetwork.of(fit_paper(cohort, RECIPES["breast"](cohort)), cohort)
    assert saved.columns[0].fill == 0
    assert not np.array(saved.predictor.starts[0][0]["layers"][0]["weights"])[:, 0].any()


@pytest.mark.parametrize(
    ("recipe", "saved"),
    [
        (Recipe(estimator=BPClassifier(2, max_epochs=5)), True),
        (Recipe(make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), NETWORK), True),
        (Recipe(make_pipeline(mean_imputer(), PCA(2)), NETWORK), False),
        (Recipe(make_pipeline(StandardScaler(), mean_imputer()), NETWORK), False),
        (Recipe(estimator=DecisionTreeClassifier()), False),
    ],
)
def test_an_edited_network_is_saved_truly_or_not_at_all(load, table, tmp_path, recipe, saved):
    cohort = load(table)
    save(tmp_path, {"outcome": (cohort, fit_paper(cohort, recipe))})
    found, said = predicted(tmp_path)
    assert ("paper_network_risk" in found) == saved
    assert ("holds no paper's network" in said) != saved


@pytest.mark.parametrize("damage", [{"columns": [{"column": 99}]}, {"network": {"estimator": "os.system"}}])
def test_a_damaged_network_is_refused(load, table, tmp_path, damage):
    cohort, path = load(table), tmp_path / "model.json"
    save(tmp_path, {"outcome": (cohort, fit_paper(cohort, RECIPES["breast"](cohort)))})
    model = json.loads(path.read_bytes())
    model["endpoints"]["outcome"]["paper_network"] |= damage
    path.write_text(json.dumps(model))
    with pytest.raises(InputError, match="damaged"):
        SavedModel.load(path)
