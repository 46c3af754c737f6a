"""Consoles, folders and endings that differ from a developer's."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest
from commands.hospital import write_study
from typer.testing import CliRunner

from medbp.cli import app
from medbp.commands import run as runner
from medbp.report.folder import shareable
from medbp.report.style import new_figure, render
from medbp.study_folders import PACKAGE

MEDBP = Path(sys.executable).with_name("medbp")
PARAMETERS = """# ---
# jupyter:
#   kernelspec: {display_name: Python, language: python, name: python3}
# ---

# %% tags=["parameters"]
spec: str = ""
out: str = ""
seed: int = 0
quick: bool = False
jobs: int = -1
scheduler: str = ""
# %%
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write_study(tmp_path, "breast")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def start(folder):
    """Start `medbp run` on a notebook of one cell, with a very long TMPDIR."""
    scratch = folder / ("long" * 40)
    scratch.mkdir()

    def start(cell):
        (folder / "breast.py").write_text(PARAMETERS + cell)
        program = "import pathlib, medbp.study_folders as s, medbp.cli; s.NOTEBOOKS = pathlib.Path(); medbp.cli.app()"
        command = [sys.executable, "-c", program, "run", folder / "study.toml", "--out", folder / "out"]
        return subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}, stderr=subprocess.PIPE, text=True)

    return start


def test_a_console_in_gbk(folder):
    table = folder / "病例.csv"
    table.write_text(table.read_text().replace("男", "ชาย"))
    done = subprocess.run(
        [MEDBP, "check", "study.toml"], env=os.environ | {"PYTHONIOENCODING": "gbk"}, capture_output=True
    )
    assert done.returncode == 0
    assert '"女", "\\u0e0a\\u0e32\\u0e22"' in done.stdout.decode("gbk")
    assert done.stdout.decode("gbk").count("\\") == 3  # medbp's own words need no escapes


def test_the_executed_notebook_names_no_folder(start, folder):
    run = start("import warnings\nwarnings.warn_explicit('1 of 2/3', UserWarning, spec + '/jo doe/a.py'.upper(), 7)")
    assert "Traceback" not in run.communicate()[1]
    text = (folder / "out/breast.ipynb").read_text()
    assert [part for part in (folder.name, "DOE", "longlong") if part in text] == []
    assert "A.PY:7: UserWarning: 1 of 2/3" in text
    assert json.loads(text)["metadata"]["papermill"]["parameters"]["spec"] == "study.toml"


def test_only_paths_within_the_working_folder_are_kept():
    outside = ["/home/jo/a.csv", "C:\\Users\\jo\\a.csv", "\\\\nas\\jo\\a.csv", "~jo/a.csv", "../jo/a.csv"]
    assert list(map(shareable, [*outside, "data/a.csv"])) == ["a.csv"] * 5 + ["data/a.csv"]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no process groups to end")
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGTERM"])
def test_killing_a_run_leaves_nothing_behind(ending, start, folder):
    run = start(
        "import time\nfrom joblib import Parallel, delayed\nwork = Parallel(2)\n"
        "work(delayed(time.sleep)(0) for _ in 'ab')\nprint('busy')\nwork(delayed(time.sleep)(120) for _ in 'ab')"
    )
    assert any("busy" in line for line in run.stderr)
    family = psutil.Process(run.pid).children(recursive=True)
    assert len(family) >= 3  # the kernel and two workers
    run.send_signal(getattr(signal, ending))
    run.wait()

    def living():
        states = {process.pid: process.info["status"] for process in psutil.process_iter(["status"])}
        return [process for process in family if states.get(process.pid, "zombie") != "zombie"]

    deadline = time.monotonic() + 30
    while living() and time.monotonic() < deadline:
        time.sleep(0.1)
    left = living()
    for process in left:
        process.kill()
    assert left == []
    assert list(folder.glob("long*/medbp-*")) == []
    assert not (folder / "out").exists()


def test_a_full_disk_in_the_notebook_is_one_line(start):
    run = start(f"raise OSError({errno.ENOSPC}, 'No space left on device')")
    assert run.communicate()[1].splitlines()[-1].startswith("medbp: [Errno 28] No space left")
    assert run.returncode == 2


def test_a_read_only_output_folder_is_refused_before_the_run(monkeypatch):
    def read_only(**_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr("tempfile.TemporaryFile", read_only)  # permissions would not stop root
    monkeypatch.delattr(runner, "run_notebook")
    result = CliRunner().invoke(app, ["run", "study.toml", "--out", "out"])
    assert result.exit_code == 2
    assert result.output.startswith("medbp: out cannot be written: Read-only file system.")


def test_kernels_compile_where_nothing_can_be_cached():
    from medbp.network.compiling import kernel

    scope = {}
    exec("def double(x): return 2 * x", scope)  # Numba finds no place to cache a function that has no file
    assert kernel(scope["double"])(4) == 8
    caching = [path.name for path in PACKAGE.rglob("*.py") if "cache=True" in path.read_text()]
    assert caching == ["compiling.py"]  # any other must use `kernel`


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_control_character_leaves_the_svg_valid():
    figure, axes = new_figure()
    axes.barh(["le\x02ft", "right\x0b"], [1, 2])
    assert ElementTree.fromstring(render(figure)["svg"]).tag.endswith("svg")
