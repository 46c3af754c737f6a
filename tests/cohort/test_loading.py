"""What a cohort holds."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from medbp.cohort import InputError, Schema, load_cohort
from medbp.cohort.describe import describe
from medbp.evaluation.baseline import baseline_table

DATA = Path(__file__).parents[2] / "data"
RECURRENCE = {"time": "until", "event": "back", "event_value": "yes"}


def test_matrix(people, load):
    people.loc[0, ["stage", "marker"]] = None
    cohort = load(people)
    assert cohort.schema.names == ["age", "marker", "stage = II", "stage = III", "stage = IV", "smoker"]
    assert cohort.schema.sources == ["age", "marker", "stage", "stage", "stage", "smoker"]
    assert np.isnan(cohort.X[0]).tolist() == [False, True, True, True, True, False]
    np.testing.assert_array_equal(cohort.X[1:, 3], people["stage"][1:] == "III")
    np.testing.assert_array_equal(cohort.y, people["ill"] == "yes")
    assert cohort.classes == ("no", "yes")
    assert Schema.model_validate_json(cohort.schema.model_dump_json()) == cohort.schema


def test_no_patient_shows_in_what_is_saved_or_printed(people, load):
    people.loc[:5, "stage"] = "Planted rarity"
    people.loc[:5, "id"] = "0004100"  # six rows, but one patient
    people.loc[7, "marker"] = 987.6
    cohort = load(people, patient="id", subgroups=["name"], allow=["name"])
    shown = describe(cohort) + cohort.schema.model_dump_json() + repr(cohort) + str(cohort.extras)
    assert not any(secret in shown for secret in ("Planted", "4100", "987.6"))
    assert cohort.inputs["stage"][:6].isna().all()
    age = cohort.schema.columns[0]
    assert age.low < people["age"].min() < people["age"].max() < age.high


def test_every_exclusion_is_counted(people, load):
    people.loc[:2, "time"] = 0
    people.loc[2:3, "status"] = ""
    cohort = load(people, "colorectal")
    assert cohort.flow == [("Follow-up time or status missing", 2)]
    assert (cohort.rows_read, len(cohort)) == (200, 198)
    assert cohort.row_numbers[:3].tolist() == [0, 1, 4]
    assert cohort.y[:2, 0].tolist() == [0, 0]


def test_a_competing_event_has_status_two(people, load):
    people["status"] = ["dead", "alive", "transplant", "other cause"] * 50
    cohort = load(people, "colorectal", {"censored_value": "alive", "competing_value": ["transplant", "other cause"]})
    assert cohort.y[:4, 1].tolist() == [1, 0, 2, 2]
    assert (cohort.events, cohort.competing_events) == (50, 100)


def test_no_level_rests_on_a_few_patients(people, load):
    people.loc[:3, "stage"] = ["V", "V", "VI", "VI"]
    people["smoker"] = np.where(people.index < 4, "yes", "no")
    cohort = load(people)
    assert np.isnan(cohort.X[:4, 2:]).all()
    assert cohort.schema.columns[2].levels == ["I", "II", "III", "IV"]
    assert cohort.absent_levels == {"smoker": [1]}
    people.loc[4, ["stage", "smoker"]] = "VI", "yes"
    assert load(people).inputs.loc[:4, ["stage", "smoker"]].to_numpy().tolist() == [["(other)", 1]] * 5


@pytest.mark.parametrize(("dead", "alive", "stated"), [(2, 1, 2), (0, 1, 0), ("Yes", "No", 1), ("DEAD ", "x", "dead")])
def test_status_coding(people, load, dead, alive, stated):
    coded = people.assign(status=people["status"].map({"dead": dead, "alive": alive}))
    np.testing.assert_array_equal(load(coded, "colorectal", {"event_value": stated}).y, load(people, "colorectal").y)


def test_dates_become_the_stated_unit(people, load):
    people["start"], people["end"] = "2010-01-01", pd.Timestamp("2010") + pd.to_timedelta(people["time"], "D")
    keys = {"time": None, "start": "start", "end": "end", "unit": "months", "horizon": 24}
    np.testing.assert_allclose(load(people, "colorectal", keys).y[:, 0], people["time"] / 30.4375)


def test_recurrence(people, load):
    back = people.index % 2 == 0
    people["back"], people["until"] = np.where(back, "yes", "no"), (people["time"] // 2).where(back)
    cohort = load(people, "colorectal", recurrence=RECURRENCE)
    assert (cohort.recurrence.spec.outcome.event, cohort.recurrence.spec.outcome.horizon) == ("back", 700)
    status = np.where(back, 1, 2 * (people["status"] == "dead"))
    np.testing.assert_array_equal(cohort.recurrence.y.T, [people["until"].fillna(people["time"]), status])
    people.loc[0, ["status", "until"]] = "dead", 5000
    with pytest.raises(InputError, match=r'"until" puts recurrence after death.*row 2'):
        load(people, "colorectal", recurrence=RECURRENCE)


def test_a_death_competes_only_while_recurrence_is_watched_for(people, load):
    people[["time", "status", "until", "back"]] = [
        [900, "dead", 600, "no"],
        [900, "dead", 500, "no"],
        [900, "dead", 950, "no"],
        [900, "alive", 800, "no"],
        [400, "dead", 300, "yes"],
    ] * 40
    recurrence = load(people, "colorectal", recurrence=RECURRENCE).recurrence
    assert recurrence.y[:5].tolist() == [[900, 2], [500, 0], [900, 2], [800, 0], [300, 1]]


def test_each_outcome_has_its_own_cohort(people, load, tmp_path):
    people = people.assign(back=["yes", "no"] * 100, until=people["time"], stage=["I", "II", "II", "I"] * 50)
    people.assign(age=people["age"] + 0.5).drop(columns="id").assign(stage=["I", "II", "IV", "I"] * 50).to_csv(
        tmp_path / "other.csv"
    )
    people.loc[:19, "stage"] = "IV"
    people.loc[3:19, "back"] = None
    people.loc[198:, "status"] = None
    cohort = load(people, "colorectal", recurrence=RECURRENCE, external="other.csv")
    recurrence = cohort.recurrence
    assert cohort.row_numbers.tolist() == list(range(198))
    assert recurrence.row_numbers.tolist() == [0, 1, 2, *range(20, 200)]
    assert recurrence.groups.tolist() == list(range(183))
    assert recurrence.schema == cohort.schema
    np.testing.assert_array_equal(recurrence.X[3:-2], cohort.X[20:])
    assert "Recurrence time or status missing  -17" in describe(cohort)
    # Stage IV has twenty patients for survival, but three for recurrence.
    assert (cohort.absent_levels, recurrence.absent_levels) == ({}, {"stage": ["IV"]})
    assert [part.external.inputs["stage"].isna().sum() for part in (cohort, recurrence)] == [0, 50]


def test_recurrence_with_its_own_start(people, load):
    columns = ["found", "operated", "relapsed", "seen", "back", "status"]
    people[columns] = [
        ["2010-01-01", "2011-01-01", "", "2016-01-01", "no", "alive"],
        ["2010-01-01", "2011-01-01", "2011-06-01", "2011-06-01", "yes", "dead"],
        ["2010-01-01", "2010-07-01", "", "2011-07-01", "no", "dead"],
        ["2010-01-01", "", "", "2016-01-01", "no", "alive"],
    ] * 50
    outcome = {"time": None, "start": "found", "end": "seen"}
    recurrence = {"start": "operated", "end": "relapsed", "event": "back", "event_value": "yes"}
    recurrence["allow_exclusions"] = True
    cohort = load(people, "colorectal", outcome, recurrence=recurrence)
    assert cohort.recurrence.y[:3].tolist() == [[1826, 0], [151, 1], [365, 2]]
    assert (cohort.flow, cohort.recurrence.flow) == ([], [("Recurrence time or status missing", 50)])

    people.loc[1, "relapsed"] = "2011-06-02"
    with pytest.raises(InputError, match=r"recurrence after death.*row 3"):
        load(people, "colorectal", outcome, recurrence=recurrence)
    people.loc[0, "operated"] = "2016-01-02"
    with pytest.raises(InputError, match=r'"operated" is later than the last follow-up.*row 2'):
        load(people, "colorectal", outcome, recurrence=recurrence)


def test_symptom_lists(people, load):
    people["complaints"] = ["乏力、便秘", "疲乏，心悸 便秘", "无", "未查"] * 49 + ["乏力;Planted"] * 4
    symptoms = {"column": "complaints", "synonyms": {"乏力": ["疲乏"], "Planted": ["other spelling"]}}
    cohort = load(people, inputs=["age"], symptoms=symptoms)
    expected = [[1, 1, 0], [1, 1, 1], [0, 0, 0], [np.nan] * 3]
    np.testing.assert_array_equal(cohort.inputs[["乏力", "便秘", "心悸"]][:4], expected)
    assert "planted" not in (describe(cohort) + cohort.schema.model_dump_json()).lower()


@pytest.mark.parametrize("missing", [["refused"], {"complaints": ["refused"]}])
def test_a_word_for_missing_is_no_absence_of_symptoms(missing, people, load):
    people["complaints"] = ["cough", "", "Refused", "cough, fever"] * 50
    cohort = load(people, inputs=["age"], symptoms={"column": "complaints"}, missing=missing)
    np.testing.assert_array_equal(cohort.X[:4, 1:], [[1, 0], [0, 0], [np.nan, np.nan], [1, 1]])


def test_extras_can_become_inputs(people, load):
    cohort = load(people, "pathway", inputs=["marker"], admission_inputs=["smoker", "age"])
    np.testing.assert_array_equal(cohort.with_inputs(["age", "marker"]).X, people[["age", "marker"]])


def test_external_is_read_by_the_first_tables_rules(people, load, tmp_path):
    other = people[120:].query("stage != 'I'").drop(columns=["smoker", "id"])
    other.assign(stage=other["stage"].str.lower()).to_csv(tmp_path / "other.csv", sep=";", decimal=",")
    cohort = load(people[:120], patient="id", external="other.csv")
    shared = ["age", "marker", "stage"]
    assert cohort.external.schema == cohort.with_inputs(shared).schema
    np.testing.assert_array_equal(cohort.external.X, load(people, inputs=shared).X[other.index])


def test_external_must_be_other_patients(people, load, tmp_path):
    people[100:].to_csv(tmp_path / "other.csv")
    with pytest.raises(InputError, match=r"20 patient.* in both"):
        load(people[:120], patient="id", external="other.csv")
    with pytest.raises(InputError, match=r"20 rows of other\.csv equal"):
        load(people[:120].drop(columns="id"), external="other.csv")
    people[100:].assign(id=range(100)).to_csv(tmp_path / "other.csv")
    assert len(load(people[:100].assign(id=range(100)), patient="id", external="other.csv").external) == 100


@pytest.mark.parametrize("rows_each", [1, 2])
def test_external_identifiers_are_compared_without_a_patient_key(people, load, tmp_path, rows_each):
    people = people.assign(id=people.index % 100 + 1, mrn=500 + people.index % 100 // rows_each)
    people[100:].to_csv(tmp_path / "other.csv")
    with pytest.raises(InputError, match=r'in both .* "mrn".* put a letter before'):
        load(people[:100], external="other.csv")
    people[100:].assign(mrn="B" + people["mrn"].astype(str)).to_csv(tmp_path / "other.csv")
    assert load(people[:100], external="other.csv").external.patients == 100 // rows_each


@pytest.mark.parametrize("keys", [{}, {"patient": "id"}])
def test_two_tables_may_number_their_patients_from_one(people, load, tmp_path, keys):
    people["id"] = people.index % 100 + 1
    people.loc[0, "ill"] = None
    people[100:].to_csv(tmp_path / "other.csv")
    assert len(load(people[:100], external="other.csv", **keys).external) == 100


def test_external_codes_must_match(people, load, tmp_path):
    people[100:].assign(smoker="current").to_csv(tmp_path / "other.csv")
    with pytest.raises(InputError, match=r'"smoker" .* coded differently'):
        load(people[:100], external="other.csv")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"patinet": "id"}, 'Did you mean "patient"'),
        ({"outcome": {"public": True}}, "Move it above"),
        ({"study": "colorectal", "outcome": {"event_value": None}}, 'needs "event_value"'),
        ({"outcome": {"horizon": 5}}, 'cannot use "horizon"'),
        ({"nursing": "age"}, "does not use"),
        ({"inputs": ["agee"]}, 'Did you mean "age"'),
        ({"inputs": []}, "is empty"),
        ({"categorical": ["agee"]}, "categorical names"),
        ({"decimal": "comma"}, '"decimal" should be'),
        ({"encoding": "klingon"}, "cannot be read as"),
    ],
)
def test_slips_in_the_spec(people, load, keys, message):
    with pytest.raises(InputError, match=message):
        load(people, **keys)


@pytest.mark.parametrize(
    ("name", "rows", "patients", "events"),
    [
        ("wisconsin", 699, 645, 241),
        ("bladderbatch", 48, 48, 40),
        ("mimic-demo", 88, 29, 0),
        ("tcga-coad", 458, 458, 102),
    ],
)
def test_bundled_cohorts(name, rows, patients, events):
    cohort = load_cohort(DATA / name / "study.toml")
    assert (len(cohort), cohort.patients, cohort.events) == (rows, patients, events)


def test_checking_needs_no_heavy_library():
    script = (
        "import sys, medbp.tables.errors; assert 'pandas' not in sys.modules;"
        "import medbp.cohort.loading, medbp.cohort.describe, medbp.cohort.drafting.draft;"
        "assert not {'scipy', 'sklearn', 'numba', 'statsmodels'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_an_unstated_patient_column_groups_the_rows(people, load):
    assert load(people.assign(patient=people.index // 2)).patients == 100
    assert load(people[:40].assign(patient=people["ill"])).patients == 40
    visits = pd.concat([people] * 3, ignore_index=True)
    assert load(visits.assign(id=visits.index // 25), inputs=["marker"]).patients == 24


def test_the_baseline_table_withholds_small_counts_of_missing_values(people, load):
    for name, rows in (("age", 4), ("marker", 5), ("stay", 198)):
        people[name] = people[name].mask(people.index < rows)
    inputs = ["age", "marker", "stay", "stage"]

    def missing(**keys):
        table = baseline_table(load(people, "pathway", {"column": "time"}, inputs=inputs, **keys))
        return table[table["Characteristic"].str.strip() == "Missing"].iloc[:, 1].tolist()

    assert missing() == ["<5", "5 (2%)", "all but <5"]
    assert missing(public=True) == ["4 (2%)", "5 (2%)", "198 (99%)"]


@pytest.mark.parametrize("name", ["hosp_id", "HOSPID", "referring_hospital_id"])
def test_many_hospitals_are_not_taken_for_patients(people, load, name):
    table = pd.concat([people] * 3, ignore_index=True).assign(marker=np.arange(600) / 7)
    assert load(table.assign(id=table.index, **{name: table.index % 25}), inputs=["marker"]).patients == 600


def test_every_identifier_is_compared_with_the_external_table(people, load, tmp_path):
    people = people.assign(id=people.index + 7, mrn=500 + people.index % 100)
    people[100:].to_csv(tmp_path / "other.csv")
    with pytest.raises(InputError, match=r'in both .* "mrn"'):
        load(people[:100], external="other.csv")


def test_dates_are_exact_whatever_their_units(people, load):
    people[["found", "relapsed", "seen", "back", "status"]] = [
        ["2010-01-01", "2011-06-03", "2011-06-03", "yes", "dead"],
        ["2010-01-01", "2011-03-01", "2011-06-03", "yes", "dead"],
        ["2010-01-01", "", "2016-01-01", "no", "alive"],
        ["2010-01-01", "", "2012-01-01", "no", "dead"],
    ] * 50
    outcome = {"time": None, "start": "found", "end": "seen", "unit": "years", "horizon": 3}
    recurrence = {"end": "relapsed", "event": "back", "event_value": "yes", "unit": "days", "horizon": 1000}
    found = load(people, "colorectal", outcome, recurrence=recurrence).recurrence
    np.testing.assert_allclose(found.y[:4], [[518, 1], [424, 1], [2191, 0], [730, 2]])
    people.loc[0, "relapsed"] = "2011-08-01"
    with pytest.raises(InputError, match="recurrence after death"):
        load(people, "colorectal", outcome, recurrence=recurrence)
