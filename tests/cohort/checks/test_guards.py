"""Wrong answers are stopped, and honest tables are not."""

import numpy as np
import pandas as pd
import pytest

from medbp.cohort import InputError


def ill(people):
    return (people["ill"] == "yes").to_numpy()


LEAKS = {
    "copy": ("breast", lambda p, r: np.where(ill(p), "treated", "untreated"), "gives the outcome away"),
    "nearly a copy": ("breast", lambda p, r: ill(p) ^ (p.index < 3), "gives the outcome away"),
    "measurement": ("breast", lambda p, r: ill(p) * r.uniform(1, 9, 200), "gives the outcome away"),
    "empty cells": ("breast", lambda p, r: p["marker"].where(ill(p) & (r.random(200) > 0.1)), "empty cells"),
    "names": ("breast", lambda p, r: p["name"], "identifier"),
    "row numbers": ("breast", lambda p, r: r.permutation(200), "identifier"),
    "record numbers": ("breast", lambda p, r: [f"{n:07d}" for n in r.choice(99999, 200, False)], "identifier"),
    "status": ("colorectal", lambda p, r: p["status"] == "alive", "gives the outcome away"),
    "months": ("colorectal", lambda p, r: (p["time"] / 30).round(), "outcome at the horizon"),
    "stay": ("pathway", lambda p, r: p["stay"] - 3 * (r.random(200) < 0.15), "nearly equals the outcome"),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_give_aways_are_refused_unless_allowed(leak, people, load, rng):
    study, make, message = LEAKS[leak]
    people["x"] = make(people, rng)
    with pytest.raises(InputError, match=f'(?s)"x" .*{message}.*allow = '):
        load(people, study, inputs=["age", "x"])
    assert any("allows it" in note for note in load(people, study, inputs=["age", "x"], allow=["x"]).notes)


@pytest.mark.parametrize(("name", "message"), [("time", "outcome"), ("ID", "patient identifier"), ("seen", "dates")])
def test_some_inputs_cannot_be_allowed(people, load, name, message):
    with pytest.raises(InputError, match=message):
        load(people.assign(seen="2020-01-31"), "colorectal", patient="id", inputs=["age", name], allow=[name])


def test_follow_up_is_known_by_name(people, load):
    people["复发"] = people["family history of death"] = people["smoker"]
    with pytest.raises(InputError, match="after follow-up"):
        load(people, "colorectal", inputs=["复发"])
    assert len(load(people, "colorectal", inputs=["family history of death"])) == 200


def test_strong_honest_inputs_pass(people, load, rng):
    people["x"] = 2.8 * ill(people) + rng.normal(size=200)  # AUC 0.976
    people["test"] = ill(people) ^ (people.index % 14 == 0)
    people["drug"] = (people["stay"] + rng.normal(0, 1.5, 200)).round()
    assert load(people, inputs=["x", "test"]).notes == []
    assert load(people, "pathway", inputs=["drug", "age", "marker"]).notes == []


def test_a_small_wide_table_may_separate_but_not_hold_the_label(load, rng):
    genes = pd.DataFrame(rng.normal(size=(48, 300))).add_prefix("g")
    genes["g0"] += 9.0 * (genes.index >= 8)
    table = genes.assign(ill=["no"] * 8 + ["yes"] * 40)
    assert "separates" in load(table, inputs=list(genes)).notes[0]
    with pytest.raises(InputError, match='"g1"'):
        load(table.assign(g1=table["ill"]), inputs=list(genes))


@pytest.mark.parametrize(
    ("study", "change", "outcome", "message"),
    [
        ("breast", {}, {"positive": "malignant"}, 'does not occur.*"yes" in .*"no" in'),
        ("breast", {"ill": "yes"}, {}, "one class only"),
        ("breast", {"ill": ["yes"] * 4 + ["no"] * 196}, {}, "Too few events.*: 4"),
        ("breast", {"ill": ["yes"] * 12 + ["no"] * 188, "id": np.arange(200) // 4}, {}, "Too few events.*: 3"),
        ("colorectal", {"time": np.arange(200) - 1}, {}, "negative time.*row 2"),
        ("colorectal", {}, {"horizon": 5000}, "beyond the horizon"),
        ("colorectal", {}, {"horizon": 5}, "events before the horizon"),
        ("colorectal", {"status": ["died", "dead", "alive", "alive"] * 50}, {}, 'no meaning.*"died" in 50'),
        ("colorectal", {"time": "12 months"}, {}, "not days"),
        ("pathway", {"stay": 7}, {}, "differs from the median"),
        ("pathway", {"id": "1.10101E+17"}, {}, "Excel has rounded"),
    ],
)
def test_impossible_studies(people, load, study, change, outcome, message):
    with pytest.raises(InputError, match=message):
        load(people.assign(**change), study, outcome, patient="id")


@pytest.mark.parametrize("items", [4, 8, 16, 40])
@pytest.mark.parametrize("correlated", [False, True])
def test_copies_are_grouped_and_coincidences_are_not(load, rng, items, correlated):
    severity = rng.normal(size=(600, 1)) * correlated
    table = pd.DataFrame(rng.normal(size=(600, items)) + severity > 0.5).add_prefix("s")
    inputs = list(table)
    table["ill"] = np.where(rng.random(600) < 0.5, "yes", "no")
    assert load(table, inputs=inputs).patients >= 598

    cohort = load(pd.concat([table] * 4).sample(frac=1, random_state=0), inputs=inputs)
    assert 598 <= cohort.patients <= 600
    assert (np.bincount(cohort.groups) % 4 == 0).all()


def test_a_few_copies_are_found(people, load):
    table = pd.concat([people, people[:3]]).drop(columns=["id", "name"])
    cohort = load(table)
    assert cohort.groups[200:].tolist() == [0, 1, 2]
    assert np.flatnonzero(cohort.repeated).tolist() == [200, 201, 202]
    assert load(table, inputs=["smoker"]).groups[200:].tolist() == [0, 1, 2]  # told by the unused columns


def test_identifiers_decide_when_there_are_some(people, load):
    table = pd.concat([people, people[:2].assign(id=["4100", "other"])])
    for keys in ({"patient": "id"}, {}):
        cohort = load(table, **keys)
        assert cohort.groups[200:].tolist() == [0, 200]
        assert np.flatnonzero(cohort.repeated).tolist() == [200]


@pytest.mark.parametrize(
    ("name", "cells", "message"),
    [
        ("born", ["1950年02月", "1961-11"] * 100, "looks like dates"),
        ("DOB", [18321, 22590] * 100, "looks like dates"),
        ("主治医师", ["王建国", "张伟"] * 100, "people's names"),
        ("Acc", range(1_000_003, 9_000_000, 40_001), "identifier"),
    ],
)
def test_dates_names_and_numbers_of_people_are_flagged(people, load, name, cells, message):
    with pytest.raises(InputError, match=message):
        load(people.assign(**{name: cells}), inputs=["age", name])


def test_doubtful_cells_are_noted(people, load):
    people["smoker"], people["protein"] = ["yes", ""] * 100, ["阴性", "阳性", "弱阳性", "-"] * 50
    notes = " ".join(load(people, inputs=["age", "smoker", "protein"]).notes)
    assert 'if empty means no, fill it in): "smoker"' in notes
    assert '"-" was read as missing' in notes


def test_dipstick_grades_have_two_spellings(people, load):
    cohort = load(people.assign(blood=["-", "+", "1+", "++", "2+"] * 40), inputs=["age", "blood"])
    assert cohort.inputs["blood"].cat.codes[:5].tolist() == [0, 1, 1, 2, 2]


def test_blood_pressure_in_one_cell_is_refused_with_its_own_cause(load, people, rng):
    people["pressure"] = [f"{high}/{low}" for high, low in rng.integers([100, 60], [180, 100], (len(people), 2))]
    with pytest.raises(InputError, match='"pressure" holds two numbers in a cell'):
        load(people, inputs=["age", "pressure"])


def test_a_record_number_with_a_slash_is_still_an_identifier(load, people):
    people["record_no"] = [f"2020/{100 + row}" for row in range(len(people))]
    with pytest.raises(InputError, match='"record_no" looks like an identifier'):
        load(people, inputs=["age", "record_no"])


@pytest.mark.parametrize(("study", "key"), [("bladder", "batch"), ("diabetes", "comparator")])
def test_a_batch_or_comparator_is_no_input_in_any_case(people, load, study, key):
    with pytest.raises(InputError, match='"stage" is the batch or comparator'):
        load(people, study, **{key: "Stage"})


def test_the_outcome_may_be_the_comparator_in_any_case(people, load):
    assert list(load(people, "diabetes", comparator="ILL").extras) == ["ILL"]


@pytest.mark.parametrize("key", ["subgroups", "comparator"])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("surgeon", ["Dr Li", "Dr Wu"]),
        ("born", ["1950-02", "1961-07"]),
        ("address", [f"{number} High St" for number in range(10)]),
        ("chart_id", range(200)),
    ],
)
def test_printed_levels_must_identify_no_one(people, load, key, name, values):
    people[name] = np.resize(values, len(people))
    with pytest.raises(InputError, match=rf'(?s)"{name}".*from subgroups or comparator.*allow = '):
        load(people, "diabetes", **{key: name})
    assert any("allows it" in note for note in load(people, "diabetes", allow=[name], **{key: name}).notes)


def test_harmless_labels_pass(people, load):
    people["site_id"], people["month"] = people.index % 4, ["2020-01", "2020-02"] * 100
    people["disease"] = ["asthma"] * 50 + [f"rare disease {number}" for number in range(150)]
    load(people, "diabetes", subgroups=["site_id"], comparator="disease")
    load(people, "bladder", batch="month")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("住址", ["城市", "农村"]),
        ("patient", ["inpatient", "outpatient"]),
        ("hospid", range(8)),
        ("financial_year", ["2008/09", "2009/10", "2010/11"]),
    ],
)
def test_a_subgroup_may_merely_look_identifying(people, load, name, values):
    people[name] = np.resize(values, len(people))
    assert load(people, subgroups=[name]).extras[name].nunique() == len(values)


def test_a_huge_model_matrix_is_refused_and_checking_builds_none(load, rng):
    rows = np.arange(25_000)
    table = pd.DataFrame({"age": rng.normal(60, 9, len(rows)), "ill": rng.choice(["yes", "no"], len(rows))})
    table["code"], table["chapter"] = [f"K{row}x" for row in rows // 5], [f"K{row}x" for row in rows // 500]
    with pytest.raises(InputError, match=r'25,000 rows .* 5,000 model columns .* "code".* 4,999 columns\. Merge'):
        load(table, inputs=["age", "code"])
    with pytest.raises(InputError, match='widest input is "code"'):
        load(table, inputs=["age"], symptoms={"column": "code"})
    assert "X" not in vars(load(table, inputs=["age", "chapter"]))
