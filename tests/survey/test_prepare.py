"""The survey's recipes, tried on a small wheel that the tests make."""

import hashlib
import pickle
import subprocess
import zipfile
from collections import Counter

import pytest

from data import sources
from medbp.cohort import Spec
from survey import prepare

SPEC = {"study": "breast", "patient": "id", "outcome": {"column": "ill", "positive": "yes"}}


@pytest.fixture
def toy(people, tmp_path, monkeypatch):
    """The pin of a wheel that holds the cohort "toy"."""
    wheel, table = tmp_path / "toy.whl", people[["id", "age", "marker", "stay", "ill"]].add_prefix("num_")
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("SurvSet/resources/pickles/toy.pickle", pickle.dumps(table.assign(pid=1, fac_age="old")))
    pin = {"requirement": "toy==1", "filename": wheel.name, "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest()}
    kept = people[people["stay"] > 5]
    recipe = prepare.Recipe(
        **dict.fromkeys(["title", "predicts", "credit", "file"], "toy"),
        package="survset",
        rows=len(kept),
        events=(kept["ill"] == "yes").sum(),
        where="stay > 5",
        derive={"doubled": "2 * marker"},
        within={"age": (40, 80)},
        all_but=["stay", "marker"],
        spec=SPEC,
    )
    monkeypatch.setattr(sources, "DOWNLOADS", tmp_path)
    monkeypatch.setitem(prepare.PACKAGES, "survset", pin)
    monkeypatch.setitem(prepare.RECIPES, "toy", recipe)
    return pin


def test_fifty_valid_specs_that_allow_nothing():
    recipes = prepare.RECIPES.values()
    specs = [Spec.model_validate({"table": "", "inputs": ["any"]} | recipe.spec) for recipe in recipes]
    assert Counter(spec.kind for spec in specs) == {"diagnosis": 22, "survival": 22, "pathway": 6}
    assert not any(spec.allow or spec.outcome.allow_exclusions for spec in specs)
    assert all((recipe.all_but is None) == ("inputs" in recipe.spec) for recipe in recipes)
    assert {recipe.package for recipe in recipes} == set(prepare.PACKAGES) == set(prepare.READERS)


def test_a_recipe_becomes_a_cohort(toy, people, tmp_path):
    inputs, kept = prepare.load("toy", tmp_path).inputs, people[people["stay"] > 5]
    assert list(inputs) == ["age", "doubled"]
    assert inputs["doubled"].tolist() == (2 * kept["marker"]).tolist()
    assert inputs["age"].notna().tolist() == kept["age"].between(40, 80).tolist()


def test_other_counts_are_an_error(toy, tmp_path):
    prepare.RECIPES["toy"] = prepare.RECIPES["toy"].model_copy(update={"events": 1})
    with pytest.raises(SystemExit, match="not what cohorts"):
        prepare.load("toy", tmp_path)


def test_a_wheel_that_differs_is_not_unpickled(toy, tmp_path, monkeypatch):
    toy["sha256"] = "0" * 64
    monkeypatch.setattr(prepare.pd, "read_pickle", lambda _: pytest.fail("unpickled"))
    with pytest.raises(SystemExit, match=r"toy\.whl has SHA-256"):
        prepare.prepare("toy", tmp_path)


def test_a_failed_download_is_named(toy, tmp_path, monkeypatch):
    def fail(command, **_):
        raise subprocess.CalledProcessError(1, command)

    (tmp_path / "toy.whl").unlink()
    monkeypatch.setattr(subprocess, "run", fail)
    with pytest.raises(SystemExit, match=r"could not download toy\.whl"):
        prepare.prepare("toy", tmp_path)
