"""Each notebook, executed by `medbp run` on a table that is none of ours."""

import json
import re
import sys
import zipfile

import pandas as pd
import pytest
from commands.hospital import MARKUP, OUTCOMES, SECRETS, command, export, write_study
from distributed import LocalCluster

QUICK_RUN = ("run", "study.toml", "--quick")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A study's folder after a quick run; each is run once."""
    folders = {}

    def folder_of(study):
        if study not in folders:
            folder = tmp_path_factory.mktemp(study)
            write_study(folder, study)
            spec = folder / "study.toml"
            spec.write_text(spec.read_text().replace('table = "', f'table = "{folder.as_posix()}/'))
            done = command(folder, "medbp", "run", spec, "--quick", "--out", folder / "out", "--jobs", "1")
            assert done.returncode == 0, done.stderr
            (folder / "log.txt").write_text(done.stdout + done.stderr)
            folders[study] = folder
        return folders[study]

    return folder_of


@pytest.mark.parametrize("study", OUTCOMES)
def test_the_promised_files_and_keys(finished, study):
    out = finished(study) / "out"
    results = json.loads((out / "results.json").read_bytes())
    comparison = results["comparison"]
    assert results["cohort"]["rows_used"] == 120
    assert list(comparison["models"]) == [
        "baseline",
        "straight_regression",
        "regression",
        "paper_network",
        "tuned_network",
        "boosting",
    ]
    assert "paper_network" in json.loads((out / "model.json").read_bytes())["endpoints"]["outcome"]
    score = comparison["models"]["regression"][comparison["metric"]]
    assert score["low"] < score["estimate"] < score["high"]
    assert results["answer"][0] in (out / "report.html").read_text()
    for name in results["figures"]:
        assert {path.suffix for path in out.glob(f"figures/{name}.*")} == {".png", ".svg"}
    cells = json.loads((out / f"{study}.ipynb").read_bytes())["cells"]
    assert [output for cell in cells for output in cell.get("outputs", []) if output.get("name") == "stderr"] == []


@pytest.mark.parametrize("study", OUTCOMES)
def test_nothing_private_is_written(finished, study):
    folder = finished(study)
    texts = [path.read_text() for path in folder.glob("out/**/*.*") if path.suffix not in (".png", ".xlsx", ".docx")]
    assert not [text for text in texts if folder.parent.name in text or sys.prefix in text]
    with zipfile.ZipFile(folder / "out/tables/tables.xlsx") as workbook:
        texts += [workbook.read("xl/sharedStrings.xml").decode(), (folder / "log.txt").read_text()]
    with zipfile.ZipFile(folder / "out/report.docx") as word:
        texts.append(word.read("word/document.xml").decode())
    words = re.sub(
        r"base64,[\w+/=]+|\d\.\d+|\"\w+_time\": \".*\"", "", "".join(texts)
    )  # pictures, decimals, clock times
    assert [secret for secret in SECRETS if secret in words] == []
    tables = json.loads((folder / "out/results.json").read_bytes())["tables"]
    assert max(len(table["rows"]) for table in tables.values()) < 40


@pytest.mark.parametrize("study", OUTCOMES)
def test_the_report_is_self_contained_and_about_this_table(finished, study):
    html = re.sub(r"base64,[\w+/=]+", "", (finished(study) / "out/report.html").read_text())
    assert MARKUP not in html
    assert "&lt;b&gt;=$x$" in html
    assert not re.search(r"https?://|<script|Wisconsin|NHANES|MIMIC|TCGA|stand-in|not reproduced", html, re.IGNORECASE)


@pytest.mark.parametrize("study", ["bladder", "pathway", "colorectal"])
def test_predict_keeps_every_row_and_flags_the_doubtful(finished, study):
    folder, new = finished(study), export().iloc[2:8].fillna(1.0)
    new.loc[3, "年龄"], new.loc[4, "性别"] = 650, "其他"
    new.to_csv(folder / "new.csv", index=False)
    done = command(folder, "medbp", "predict", "out/model.json", "new.csv", "-o", "predictions.csv")
    assert "research" in done.stdout
    written = pd.read_csv(folder / "predictions.csv", dtype={"住院号": str}, keep_default_na=False)
    assert written["住院号"].tolist() == new["住院号"].tolist()
    assert written["备注"][0] == "'=ZZNOTE(2)"
    assert written["medbp_flags"].tolist()[:3] == ["", "年龄: outside the training range", "性别: unseen category"]
    for model in ("regression", "tuned_network"):
        assert written.filter(like=model).iloc[:, 0].nunique() == 6
    assert written.filter(like="paper_network").iloc[:, 0].ge(0).all()


def test_a_dask_cluster_gives_the_same_results(finished):
    folder = finished("breast")
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        done = command(folder, "medbp", *QUICK_RUN, "--out", "again", "--scheduler", cluster.scheduler_address)
        tasks_run = cluster.scheduler.n_tasks
    assert done.returncode == 0, done.stderr
    assert tasks_run > 0
    for name in ("results.json", "model.json", "report.html"):
        assert (folder / "again" / name).read_bytes() == (folder / "out" / name).read_bytes()
