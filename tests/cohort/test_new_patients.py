import numpy as np
import pytest

from medbp.cohort import InputError
from medbp.cohort.new_patients import read_new_patients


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
