"""A notebook as a reader downloads it, unzipped far from the repository."""

import json
import sys
from zipfile import ZipFile

import nbformat
import pytest
from built import ROOT
from nbclient import NotebookClient
from notebook_pages import write_download

from medbp.cohort import load_cohort


@pytest.fixture
def download(tmp_path, monkeypatch):
    def unzipped(run):
        write_download(run, tmp_path / "download.zip")
        with ZipFile(tmp_path / "download.zip") as archive:
            archive.extractall(tmp_path)
        monkeypatch.chdir(tmp_path / run)
        (path,) = (tmp_path / run).glob("*.ipynb")
        notebook = nbformat.read(path, as_version=4)
        return notebook, next(cell for cell in notebook.cells if cell.cell_type == "code")

    return unzipped


@pytest.mark.parametrize("run", sorted(spec.parent.name for spec in ROOT.glob("data/*/study.toml")))
def test_it_finds_its_own_cohort(download, run):
    _, first = download(run)
    exec(first.source, settings := {})
    assert (
        load_cohort(settings["spec"]).spec.data_note == load_cohort(ROOT / "data" / run / "study.toml").spec.data_note
    )


def test_it_obeys_edits_to_its_first_cell(download, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_PATH", f"{sys.prefix}/share/jupyter")  # not a kernel of the user's
    notebook, first = download("mimic-demo")
    first.source += "\nout, seed, quick, jobs = 'mine', 7, True, 1"
    NotebookClient(notebook).execute()
    manifest = json.loads((tmp_path / "mimic-demo/mine/results.json").read_bytes())["manifest"]
    assert (manifest["seed"], manifest["quick"]) == (7, True)
