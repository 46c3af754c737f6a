import tomllib

import pandas as pd
import pytest

from medbp.cohort import InputError, load_cohort
from medbp.cohort.draft import draft_spec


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
