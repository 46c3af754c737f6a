"""Refused input exits 2 with a plain message, and a failure harms nothing."""

import shutil

import pytest
from commands.hospital import write_study
from typer.testing import CliRunner

from medbp import study_folders
from medbp.cli import app
from medbp.report.folder import publish, written_files

RUN = ["run", "study.toml", "--out", "out"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write_study(tmp_path, "breast")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def refusal(*arguments):
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 2, result.output
    return result.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*RUN, "-p", "hiden=5"], 'Did you mean "hidden"'),
        ([*RUN, "-p", "hidden=5,0"], "above 0"),
        ([*RUN, "-p", "repeats=many"], "valid integer"),
        ([*RUN, "-p", "repeats"], "no value"),
        ([*RUN, "--seed", "-1"], '"seed"'),
        (["run", "absent.toml", "--out", "out"], "absent.toml"),
        (["run", "study.toml", "--out", "病例.csv"], "did not write"),
        (["init", "breast", "病例.csv"], "exists already"),
        (["predict", "study.toml", "病例.csv"], "not a medbp model"),
        (["predict", "model.json", "病例.csv", "-o", "病例.csv"], "will not overwrite"),
    ],
)
def test_bad_arguments(arguments, message):
    assert message in refusal(*arguments)


@pytest.mark.parametrize(("old", "new"), [("年龄", "体重"), ("patient", "patients"), ("癌", "肿瘤")])
def test_a_bad_spec_names_what_is_wrong(folder, old, new):
    spec = folder / "study.toml"
    spec.write_text(spec.read_text().replace(old, new))
    assert new in refusal(*RUN)
    assert not (folder / "out").exists()


def test_someone_elses_report_is_not_replaced(folder):
    (folder / "out").mkdir()
    (folder / "out/report.html").write_text("mine")
    assert "report.html" in refusal(*RUN)
    assert (folder / "out/report.html").read_text() == "mine"


def test_a_failing_cell_fails_the_run_and_leaves_earlier_output_whole(folder, monkeypatch):
    publish(folder / "out", {"report.html": b"earlier"})
    notebook = shutil.copytree(study_folders.NOTEBOOKS, folder / "notebooks") / "breast.py"
    notebook.write_text(notebook.read_text().replace("import numpy as np", "1 / 0"))
    monkeypatch.setattr(study_folders, "NOTEBOOKS", notebook.parent)
    result = CliRunner().invoke(app, RUN)
    assert result.exit_code == 1
    assert "ZeroDivisionError" in result.output
    assert written_files(folder / "out") == {"report.html": b"earlier"}
