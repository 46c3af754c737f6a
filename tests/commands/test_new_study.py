"""A study is one folder: the package needs no edit to run a sixth."""

import json
import shutil
from pathlib import Path

from commands.hospital import command, write_study

from medbp.study_folders import notebook_of


def test_a_toy_study_runs_from_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDBP_STUDIES", str(shutil.copytree(Path(__file__).with_name("studies"), tmp_path / "mine")))
    write_study(tmp_path, "breast")
    spec = tmp_path / "study.toml"
    spec.write_text(spec.read_text().replace("breast", "toy"))
    spec.write_text('batch = "性别"\n' + spec.read_text().replace("'性别', ", ""))
    done = command(tmp_path, "medbp", "run", "study.toml", "--quick", "--out", "out", "-p", "hidden=2")
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    results = json.loads((tmp_path / "out/results.json").read_bytes())
    assert results["comparison"]["models"]["paper_network"]["auc"]["estimate"] > 0.6
    assert results["published"]["departures"] == {"hidden": {"ours": [2], "paper": [3]}}
    page = (tmp_path / "out/replication.html").read_text()
    assert "A toy study" in page
    assert "no longer the paper" in page
    for showing_it in ("performance", "batch"):
        assert "hidden is 2, not 3" in results["tables"][showing_it]["note"]
    assert results["tables"]["coefficients"]["note"] == ""
    predicted = command(tmp_path, "medbp", "predict", "out/model.json", "病例.csv")
    assert "edited network" in predicted.stdout


def test_a_misnamed_notebook_is_sought_in_the_studys_folder(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("studies") / "toy", tmp_path / "liver")
    monkeypatch.setenv("MEDBP_STUDIES", str(tmp_path))
    assert notebook_of("liver") == tmp_path / "liver/liver.py"
