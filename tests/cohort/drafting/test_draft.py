import re
import string
import tomllib

import numpy as np
import pandas as pd
import pytest

from medbp.cohort import InputError, load_cohort
from medbp.cohort.drafting.draft import draft_spec


@pytest.fixture
def draft(tmp_path):
    def draft(study, table):
        table.to_csv(tmp_path / "病例.csv", index=False)
        draft_spec(study, tmp_path / "病例.csv", tmp_path / "specs" / "study.toml")
        return tmp_path / "specs" / "study.toml"

    return draft


def test_a_draft_leaves_out_what_cannot_be_an_input(people, draft):
    awkward = 'dose "high" \\ [mg] #1'
    table = people.drop(columns=["ill", "stay"]).rename(columns={"time": "follow_up_days", "marker": awkward})
    path = draft("colorectal", table.assign(born="1950-02-27", months=table["follow_up_days"] // 30))
    cohort = load_cohort(path)
    assert list(cohort.inputs) == ["age", awkward, "stage", "smoker"]
    assert (cohort.spec.table, cohort.spec.patient) == ("../病例.csv", "id")
    assert cohort.events == (people["status"] == "dead").sum()
    assert "Planted" not in path.read_text(encoding="utf-8")


def test_a_coded_event_is_left_to_the_user(people, draft):
    path = draft("colorectal", people.assign(status=[1, 2] * 100))
    with pytest.raises(InputError, match="event_value"):
        load_cohort(path)


def test_diagnosis_with_a_symptom_list(people, draft):
    table = people[["age", "ill"]].rename(columns={"ill": "诊断"}).assign(症状=["乏力、便秘", "乏力"] * 100)
    assert list(load_cohort(draft("diabetes", table.assign(leak=people["ill"]))).inputs) == ["age", "乏力", "便秘"]


def test_pathway(people, draft):
    assert load_cohort(draft("pathway", people[["age", "stay"]])).y.tolist() == people["stay"].tolist()


def test_several_sheets(people, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        people[:3].to_excel(book, sheet_name="notes")
        people.to_excel(book, sheet_name="data")
    draft_spec("breast", tmp_path / "a.xlsx", tmp_path / "a.toml")
    assert tomllib.loads((tmp_path / "a.toml").read_text())["sheet"] == "data"


def test_never_overwrites(people, draft):
    path = draft("breast", people)
    path.write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        draft("breast", people)
    assert path.read_text() == "mine"


def test_lookalikes_are_not_taken_for_the_outcome(people, draft, tmp_path):
    def outcome(study, table):
        path = draft(study, table)
        keys = tomllib.loads(path.read_text(encoding="utf-8"))["outcome"]
        path.unlink()
        return keys

    assert outcome("breast", pd.DataFrame({"Pathology": ["B", "M"] * 100, "x": people["ill"]}))["column"] == "Pathology"
    assert outcome("pathway", pd.DataFrame({"ICU stay": people["age"], "stay": people["stay"]}))["column"] == "stay"
    decoys = pd.DataFrame({"Cause of death": ["cancer", "other"] * 100, "手术时间": people["age"]})
    keys = outcome("colorectal", decoys.assign(时间=people["time"], status=people["status"]))
    assert (keys["time"], keys["event"]) == ("时间", "status")


def test_a_separate_date_of_death_ends_follow_up(people, draft):
    dead, start = people["status"] == "dead", pd.Timestamp("2015-01-01")
    end = start + pd.to_timedelta(people["time"], "D")
    dates = {"surgery": start, "last_visit": end.mask(dead, start), "death_date": end.where(dead)}
    cohort = load_cohort(draft("colorectal", people[["age", "status"]].assign(**dates)))
    assert cohort.y[:, 0].tolist() == people["time"].tolist()


@pytest.mark.parametrize(
    ("columns", "patient"),
    [
        ({"hospital_id": [*range(10)] * 20, "patient_id": range(200)}, "patient_id"),
        ({"hospital_id": [*range(10)] * 20}, None),
        ({"record_id": range(200), "patient": [*range(100)] * 2}, "patient"),
        ({"mrn": range(200), "身份证号": "1.1E+17"}, "mrn"),
    ],
)
def test_the_patient_column(people, draft, columns, patient):
    path = draft("breast", pd.DataFrame(columns).join(people.drop(columns="id")))
    assert tomllib.loads(path.read_text(encoding="utf-8")).get("patient") == patient


def word(rng):
    return "q" + "".join(rng.choice(list(string.ascii_lowercase + "甲乙丙丁äø"), 6))


def read(path):
    """The settled outcome keys, and the text of each TO DO with its candidates."""
    text = path.read_text(encoding="utf-8")
    open_keys = re.findall(r'^# (\w+) = ""  # TO DO(.*\n(?:#     .*\n)*)', text, re.MULTILINE)
    return tomllib.loads(text)["outcome"], dict(open_keys)


def complete(path, **keys):
    text = path.read_text(encoding="utf-8")
    for key, value in keys.items():
        text, found = re.subn(rf'(?m)^# {key} = ""(?=  # TO DO)', f"{key} = {value!r}", text)
        assert found == 1
    path.write_text(text, encoding="utf-8")
    return load_cohort(path)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("study", ["breast", "colorectal", "pathway"])
def test_unknown_words_settle_nothing(draft, study, seed):
    rng = np.random.default_rng(seed)
    statuses = {word(rng): rng.choice(pair, 200) for pair in ([word(rng), word(rng)], [0, 1], ["yes", "no"])}
    times = {word(rng): rng.integers(1, 900, 200) for _ in range(2)}
    table = pd.DataFrame(statuses | times)
    settled, to_do = read(draft(study, table[rng.permutation(table.columns)]))
    assert settled == {}
    for name, values in statuses.items() if study != "pathway" else ():
        line = next(line for line in to_do.get("event", to_do.get("column")).splitlines() if name in line)
        assert all(f'"{value}" in {rows}' in line for value, rows in pd.Series(values).value_counts().items())
    for name in times if study != "breast" else ():
        assert name in to_do.get("time", to_do.get("column"))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    ("study", "keys"), [("breast", ["positive", "negative"]), ("colorectal", ["event_value", "censored_value"])]
)
def test_codes_and_third_values_are_left_to_the_user(people, draft, study, keys, seed):
    rng = np.random.default_rng(seed)
    plain = ["yes", "no"] if study == "breast" else ["dead", "alive"]
    values = [[0, 1], rng.permutation(9)[:2], range(rng.integers(3, 6)), [*plain, word(rng)]][seed % 4]
    settled, to_do = read(draft(study, people[["age", "time"]].assign(outcome=rng.choice(values, 200))))
    assert "outcome" in settled.values()
    assert not settled.keys() & keys
    assert [key for key in keys if key in to_do] == keys[: 1 + (len(values) > 2)]


@pytest.mark.parametrize("seed", range(12))
def test_a_time_that_one_status_lacks_is_never_drafted(people, draft, seed):
    rng = np.random.default_rng(seed)
    lacking, everyones = rng.choice(["follow_up_days", "OS_MONTHS", "time", "随访时间"], 2, replace=False)
    has = (people["status"] == rng.choice(["dead", "alive"])) | (rng.random(200) < rng.uniform(0, 0.5))
    times = {lacking: people["time"].where(has, rng.choice([np.nan, 0, -1])), everyones: people["time"]}
    table = people[["age", "status"]].assign(**times)
    settled, to_do = read(draft("colorectal", table if seed % 2 else table.drop(columns=everyones)))
    assert settled.get("time") == (everyones if seed % 2 else None)
    assert seed % 2 or lacking in to_do["time"]


@pytest.mark.parametrize(
    ("study", "twins", "key"),
    [
        ("breast", {"diagnosis": "ill", "outcome": "smoker"}, "column"),
        ("colorectal", {"OS_MONTHS": "stay", "follow_up_days": "time", "status": "status"}, "time"),
        ("colorectal", {"overall": "status", "specific": "status"}, "event"),
        ("pathway", {"LOS": "stay", "length of stay": "time"}, "column"),
    ],
)
def test_two_likely_columns_are_both_offered(people, draft, study, twins, key):
    settled, to_do = read(draft(study, pd.DataFrame({name: people[source] for name, source in twins.items()})))
    assert key not in settled
    assert all(f'"{name}"' in to_do[key] for name in list(twins)[:2])


def test_a_completed_draft_reads_two_time_columns(people, draft):
    dead = people["status"] == "dead"
    table = people[["age", "status"]].assign(a=people["time"].where(dead), b=people["time"].mask(dead))
    path = draft("colorectal", table)
    assert re.findall(r'"(\w)" is above 0', read(path)[1]["event_time"]) == ["a"]
    cohort = complete(path, time="b", event_time="a", unit="days", horizon=700)
    assert (cohort.y[:, 0].tolist(), cohort.events) == (people["time"].tolist(), dead.sum())


def test_a_completed_draft_reads_grades(people, draft):
    grades = people.index % 5
    cohort = complete(draft("breast", people[["age"]].assign(target=grades)), positive=[2, 3, 4], negative=[0, 1])
    assert cohort.y.tolist() == (grades >= 2).tolist()


@pytest.mark.parametrize("name", ["", "qx"])
def test_the_row_numbers_of_a_subset_are_left_out(people, draft, rng, name):
    table = people[["age"]].assign(diagnosis=people["ill"])
    table.insert(0, name, np.sort(rng.choice(500, 200, replace=False)))
    assert list(load_cohort(draft("breast", table)).inputs) == ["age"]


def test_candidates_name_no_one(people, draft):
    table = people[["age", "smoker"]].assign(id=people.index // 8, surgeon=["Planted Li", "Planted Wu"] * 100)
    table["job"] = ["Planted mayor"] * 8 + ["farmer", "clerk"] * 96
    text = draft("breast", table).read_text(encoding="utf-8")
    assert "Planted" not in text
    assert '"job" has "clerk" in 96, "farmer" in 96, rarer values in 8 rows' in text
