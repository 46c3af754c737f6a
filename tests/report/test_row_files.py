"""Predictions as an Excel file, and the held-out predictions that a spec asks for."""

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

from medbp import InputError, Replication
from medbp.commands.predict import predict_table
from medbp.commands.run import run_study
from medbp.report import row_files


def read(path):
    header, *rows = (
        CalamineWorkbook.from_path(path).get_sheet_by_name("predictions", load_merged_cells=False).to_python()
    )
    return pd.DataFrame(rows, columns=header)


def test_a_workbook_keeps_numbers_as_numbers_and_text_as_text(finished, newcomers, tmp_path):
    run = finished("diagnosis")
    texts = {"id": ["007", "12", "1e5"], "note": ["=1+1", "<r>x</r>", "http://a"], "card": ["110101199003071234"] * 3}
    as_csv = run.predict(newcomers[:3].assign(**texts))
    for _ in range(2):  # earlier predictions are replaced
        predict_table(run.folder / "out/model.json", run.folder / "new.csv", tmp_path / "new.xlsx")
    written = read(tmp_path / "new.xlsx")
    assert written[list(texts)].to_dict("list") == texts
    assert written["age"].tolist() == [650, 5, 61.5]
    assert written["regression_risk"].tolist() == as_csv["regression_risk"].tolist()


def test_what_predict_will_not_write(finished, tmp_path, monkeypatch):
    folder = finished("diagnosis").folder
    with Workbook(tmp_path / "mine.xlsx") as book:
        book.add_worksheet().write(0, 0, "age")
    (tmp_path / "junk.xlsx").write_text("no workbook")
    monkeypatch.setattr(row_files, "EXCEL_ROWS", 399)
    refusals = {
        "mine.xlsx": "not overwrite",
        "junk.xlsx": "not overwrite",
        "long.xlsx": "too large",
        "a.xls": "End the",
    }
    for name, message in refusals.items():
        with pytest.raises(InputError, match=message):
            predict_table(folder / "out/model.json", folder / "table.csv", tmp_path / name)
    assert {path.name for path in tmp_path.iterdir()} == {"mine.xlsx", "junk.xlsx"}


@pytest.mark.parametrize(
    ("kind", "endpoint", "source", "outcome", "column"),
    [
        ("diagnosis", "outcome", "ill", "outcome", "paper_network_risk"),
        ("amount", "admission", "stay", "outcome", "regression_admission_prediction"),
        ("survival", "recurrence", "free", "recurrence_time", "regression_recurrence_risk"),
    ],
)
def test_held_out_predictions_name_their_rows(finished, kind, endpoint, source, outcome, column):
    run = finished(kind)
    held, table = pd.read_csv(run.folder / "held-out.csv"), pd.read_csv(run.folder / "table.csv")
    assert held["row"].tolist() == [row for row in range(2, 402) if row != 5]
    observed = table[source].iloc[held["row"] - 2]
    assert held[outcome].tolist() == (observed == "yes" if kind == "diagnosis" else observed).tolist()
    validation = run.study.validations[endpoint]
    judged = validation.comparison.predictions["paper_network" if kind == "diagnosis" else "regression"][0]
    np.testing.assert_allclose(held[column], validation.task.best_guess(judged), atol=1e-6)


@pytest.mark.parametrize(
    ("path", "message"),
    [("out/deep/../held.csv", "output folder"), ("table.csv", "not overwrite"), ("mine.csv", "not overwrite")],
)
def test_a_held_out_path_is_refused_before_any_training(load, people, tmp_path, path, message):
    (tmp_path / "mine.csv").write_text("a,b\n")
    load(people, held_out=path)
    with pytest.raises(InputError, match=message):
        Replication(tmp_path / "study.toml", tmp_path / "out")
    with pytest.raises(InputError, match=message):
        run_study(tmp_path / "study.toml", tmp_path / "out", {}, pytest.fail)
