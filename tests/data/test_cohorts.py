"""The bundled tables, read as a study reads them, against the counts that their sources publish."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

from medbp.cohort import load_cohort

DATA = Path(__file__).parents[2] / "data"
# Rows read, rows used, patients, events and inputs.
SIZES = {
    "wisconsin": (699, 699, 645, 241, 9),
    "bladderbatch": (48, 48, 48, 40, 300),
    "bladder-simulated": (153, 153, 153, 118, 9),
    "nhanes": (2245, 2245, 2245, 836, 39),
    "mimic-demo": (88, 88, 29, 0, 7),
    "colon-trial": (929, 929, 929, 452, 11),
    "tcga-coad": (459, 458, 458, 102, 15),
}


@cache
def cohort(name):
    return load_cohort(DATA / name / "study.toml")


def table(name, file="table.csv"):
    return pd.read_csv(DATA / name / file)


@pytest.mark.parametrize("name", sorted(spec.parent.name for spec in DATA.glob("*/study.toml")))
def test_size(name):
    loaded = cohort(name)
    assert (loaded.rows_read, len(loaded), loaded.patients, loaded.events, loaded.inputs.shape[1]) == SIZES[name]


@pytest.mark.parametrize("name", SIZES)
def test_results_are_labelled_with_the_status_in_the_readme(name):
    readme = (DATA / name / "README.md").read_text(encoding="utf-8")
    status = readme.split("**Status: ")[1].split(".**")[0]
    assert status in cohort(name).spec.data_note.lower()


@pytest.mark.parametrize("name", SIZES)
def test_readme_describes_every_column(name):
    readme = (DATA / name / "README.md").read_text(encoding="utf-8")
    columns = table(name).columns.str.replace(r"^probe_.*", "probe_...", regex=True)
    columns = columns.str.replace(r".*_on_day_1$", "..._on_day_1", regex=True)
    assert [column for column in columns if f"`{column}`" not in readme] == []


def test_wisconsin_keeps_its_order_and_missing_scores():
    wisconsin = cohort("wisconsin")
    assert wisconsin.inputs.isna().sum().loc[lambda missing: missing > 0].to_dict() == {"bare_nuclei": 16}
    assert wisconsin.y[:500].sum() == 197
    # The source's second record is 5, 4, 4, 5, 7, 10, 3, 2, 1; the paper's order moves its first two scores.
    assert wisconsin.inputs.iloc[1].tolist() == [4, 5, 7, 10, 3, 2, 5, 4, 1]


def test_bladderbatch_has_one_batch_with_both_diagnoses():
    tissue = table("bladderbatch")
    counts = pd.crosstab(tissue["diagnosis"], tissue["batch"])
    assert counts.to_numpy().tolist() == [[11, 14, 0, 15], [0, 4, 4, 0]]


@pytest.mark.parametrize(
    ("diagnosis", "men", "women", "mean", "sd", "youngest", "oldest"),
    [("cancer", 88, 30, 60.06, 10.28, 19, 84), ("normal", 26, 9, 56.07, 12.67, 30, 79)],
)
def test_simulation_has_the_papers_ages_and_sexes(diagnosis, men, women, mean, sd, youngest, oldest):
    sample = table("bladder-simulated").query("diagnosis == @diagnosis")
    assert sample["sex"].value_counts().to_dict() == {"male": men, "female": women}
    age = table("bladder-simulated", "population.csv").query("diagnosis == @diagnosis")["age"]
    assert age.between(youngest, oldest).all()
    assert [age.mean(), age.std()] == pytest.approx([mean, sd], abs=3 * sd / np.sqrt(len(age)))


def test_simulated_population_is_other_people_at_the_same_prevalence():
    population = table("bladder-simulated", "population.csv")
    assert population["person_id"].nunique() == 4000
    assert not population["person_id"].isin(table("bladder-simulated")["person_id"]).any()
    assert (population["diagnosis"] == "cancer").mean() == pytest.approx(118 / 153, abs=1 / 4000)


def test_nhanes_comparators_and_graded_answers():
    survey = cohort("nhanes")
    groups = survey.extras["comparator"]
    assert groups.value_counts().to_dict() == {
        "diabetes": 836,
        "hypertension": 826,
        "asthma": 450,
        "heart attack": 133,
    }
    assert np.array_equal(groups == "diabetes", survey.y)
    assert (survey.inputs.min() == 0).all()
    assert sorted(survey.inputs["fatigue"].dropna().unique()) == [0, 1, 2, 3]
    assert len(survey.inputs.dropna()) == 1807


def test_mimic_units_lie_within_the_stay():
    stays = cohort("mimic-demo")
    nursing = stays.inputs[stays.spec.nursing]
    assert stays.inputs.le(nursing, axis=0).all(axis=None)
    assert (stays.y - nursing).value_counts().to_dict() == {0: 69, 1: 19}
    assert np.sort(np.bincount(stays.groups))[-5:].sum() == 52


def test_colon_trial_matches_the_survival_package():
    trial = cohort("colon-trial")
    assert trial.X.shape == (929, 15)
    assert (trial.recurrence.events, trial.recurrence.competing_events) == (468, 38)
    assert (trial.recurrence.y[:, 0] <= trial.y[:, 0]).all()
    assert trial.inputs[["positive_nodes", "differentiation"]].isna().sum().tolist() == [18, 23]
    assert trial.inputs["treatment"].value_counts().to_dict() == {
        "observation": 315,
        "levamisole": 310,
        "levamisole and fluorouracil": 304,
    }


def test_colon_trial_shows_its_published_benefit():
    """Fluorouracil with levamisole cut the death rate by about a third."""
    arms = table("colon-trial").query("treatment != 'levamisole'")
    data = pd.DataFrame(
        {
            "days": arms["survival_days"],
            "died": arms["vital_status"] == "dead",
            "treated": arms["treatment"] != "observation",
        }
    )
    assert CoxPHFitter().fit(data, "days", "died").hazard_ratios_["treated"] == pytest.approx(2 / 3, abs=0.03)


def test_tcga_counts():
    tcga = table("tcga-coad")
    assert (tcga["vital_status"] == "dead").sum() == 102
    assert tcga["cea"].isna().sum() == 171


def test_colon_tables_share_four_inputs_and_their_coding():
    trial, tcga = table("colon-trial"), table("tcga-coad")
    shared = set(cohort("colon-trial").spec.inputs) & set(tcga)
    assert shared == {"age", "sex", "positive_nodes", "depth"}
    for column in ["sex", "depth", "vital_status"]:
        assert set(trial[column]) == set(tcga[column])


@pytest.mark.parametrize("name", ["colon-trial", "tcga-coad"])
def test_paper_patients_use_the_cohorts_columns_and_categories(name):
    cases, inputs = table(name, "paper-patients.csv").set_index("case"), cohort(name).inputs
    assert cases["age"].to_dict() == {"A": 55, "B": 62, "C": 70, "D": 48}
    assert list(cases) == list(inputs)
    for column in inputs.select_dtypes("category"):
        assert set(cases[column].dropna()) <= set(inputs[column])
