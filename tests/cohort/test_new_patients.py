from unittest.mock import patch

import numpy as np
import pytest

from medbp.cohort import InputError
from medbp.cohort.new_patients import read_new_patients
from medbp.cohort.symptoms import SymptomLists


@pytest.fixture
def read(tmp_path):
    def read(text, cohort):
        (tmp_path / "new.csv").write_text(text, encoding="utf-8")
        return read_new_patients(tmp_path / "new.csv", cohort.schema)

    return read


def test_training_rows_read_back_as_they_were(people, load, read):
    people.loc[:2, "stage"] = "rare"
    people["signs"] = ["cough; fever", "Fever", "", "cough"] * 50
    cohort = load(people, symptoms={"column": "signs"})
    np.testing.assert_array_equal(read(people.to_csv(), cohort).X, cohort.X)
    for row in range(6):
        np.testing.assert_array_equal(read(people[row : row + 1].to_csv(), cohort).X, cohort.X[row : row + 1])


def test_every_row_stays_with_its_flags(people, load, read):
    text = "id,smoker,stage,marker,age\n007,是,Ⅲ,<2,65岁\n008,no,V,,150\n009,maybe,I,clotted,50\n"
    new = read(text, load(people))
    assert new.table.iloc[0].tolist() == ["007", "是", "Ⅲ", "<2", "65岁"]
    assert new.X[0].tolist() == [65, 2, 0, 1, 0, 1]
    assert np.isnan(new.X[1, 1:5]).all()
    assert new.flags.tolist() == [
        "",
        "age: outside the training range; marker: missing; stage: unseen category",
        "marker: not a number; smoker: unseen category",
    ]


def test_one_row_follows_the_training_conventions(people, load, read, rng):
    people["ratio"] = [f"{value:.3f}".replace(".", ",") for value in rng.uniform(0.1, 3, 200)]
    people["nitrite"], people["site"], people["weight"] = ["+", "-"] * 100, [1, 2, 3, 4] * 50, people["age"]
    cohort = load(people, inputs=["ratio", "nitrite", "site", "weight"], categorical=["site"], missing=[999])
    new = read("ratio;nitrite;site;weight\n1,234;-;3;999", cohort)
    np.testing.assert_array_equal(new.X, [[1.234, 0, 0, 1, 0, np.nan]])


def test_a_missing_column_is_refused(people, load, read):
    with pytest.raises(InputError, match=r'lacks .*"marker", "stage"'):
        read("age,smoker\n50,no\n", load(people))


def test_another_unit_is_not_taken_for_the_training_one(people, load, read):
    cohort = load(people.assign(size=[f"{size} mm" for size in people["stay"]]), inputs=["age", "size"])
    new = read("age,size\n50岁,2.5 cm\n60个月,25mm\n50,25\n", cohort)
    np.testing.assert_array_equal(new.X, [[50, np.nan], [np.nan, 25], [50, 25]])
    assert new.flags.tolist() == ["size: not a number in mm", "age: not a number in years", ""]


def test_an_external_table_in_another_unit_is_refused(people, load, tmp_path):
    people.assign(marker="2 cm")[100:].to_csv(tmp_path / "other.csv")
    with pytest.raises(InputError, match=r'"2 cm" .* unit is "mm"'):
        load(people.assign(marker=[f"{size} mm" for size in people["stay"]])[:100], external="other.csv")


def test_fractions_for_percentages_are_noted(people, load, read):
    cohort = load(people.assign(ki67=[f"{share}%" for share in people["stay"]]), inputs=["age", "ki67"])
    assert "If 0.3 means 30%" in read("age,ki67\n50,0.2\n", cohort).notes[0]
    assert not read("age,ki67\n50,20\n", cohort).notes


def test_an_unseen_category_does_not_join_the_pooled_ones(people, load, read):
    people.loc[:5, "stage"] = ["odd", "rare"] * 3
    new = read(people[:1].assign(stage="new").to_csv(), load(people))
    assert np.isnan(new.X[0, 2:-1]).all()
    assert new.flags[0] == "stage: unseen category"


def test_a_negative_count_is_out_of_range(people, load, read):
    cohort = load(people.assign(nodes=people["stay"] - 2), inputs=["age", "nodes"])
    assert read("age,nodes\n50,0\n50,-1\n", cohort).flags.tolist() == ["", "nodes: outside the training range"]


def test_symptoms_are_parsed_once(people, load, read):
    cohort = load(people.assign(signs=["cough", "cough, fever"] * 100), inputs=["age"], symptoms={"column": "signs"})
    with patch.object(SymptomLists, "read", wraps=SymptomLists.read) as parse:
        assert read("age,signs\n50,rash\n", cohort).flags.tolist() == ["signs: unseen symptom"]
    assert parse.call_count == 1
