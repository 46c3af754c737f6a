import io
import json
import warnings
import zipfile
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
from joblib import parallel_config
from PIL import Image

from medbp.cohort import InputError
from medbp.metrics.intervals import Interval
from medbp.report.blocks import Chart, Heading, Table
from medbp.report.charts import forest
from medbp.report.folder import publish
from medbp.report.html import html
from medbp.report.page import Page
from medbp.report.style import new_figure

AWKWARD = ["<script>alert(1)</script>", "=1+1", r"$\broken{$", "癌胚抗原"]


def test_users_text_stays_text(tmp_path):
    page, frame = Page(tmp_path), pd.DataFrame({"effect": [Interval(1, 0, 2)] * 4}, index=AWKWARD)
    with warnings.catch_warnings(action="error"):  # a missing glyph warns
        page.show(Chart("forest", forest(frame, "label"), AWKWARD[0], AWKWARD[0]))
    page.show(Table.of("table", frame.rename_axis("Input"), AWKWARD[0]))
    page.show(AWKWARD[0])
    page.save()
    assert not any("<script" in html(block) for block in page.blocks)
    with zipfile.ZipFile(tmp_path / "tables/tables.xlsx") as workbook:
        assert b"<f>" not in workbook.read("xl/worksheets/sheet1.xml")
    assert pd.read_excel(tmp_path / "tables/tables.xlsx", header=2, engine="calamine")["Input"].tolist() == AWKWARD
    png = Image.open(io.BytesIO((tmp_path / "figures/forest.png").read_bytes()))
    assert png.info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_undefined_results_are_null(tmp_path):
    page = Page(tmp_path)
    page.record("a.b", Interval(float("nan"), float("-inf"), 1 / 3))
    page.save()
    assert json.loads((tmp_path / "results.json").read_text())["a"]["b"] == {
        "estimate": None,
        "low": None,
        "high": 0.333333,
    }


def test_a_cell_run_twice_shows_its_table_once(tmp_path):
    page = Page(tmp_path)
    for value in (1, 2):
        page.show(Table.of("table", pd.DataFrame({"x": [value]}), "Caption."))
    assert [block.rows for block in page.blocks] == [[["2"]]]


def test_only_our_own_files_are_replaced_or_removed(tmp_path):
    publish(tmp_path, {"report.html": b"old", "figures/stale.png": b"old"})
    (tmp_path / "figures/mine.png").write_bytes(b"mine")
    publish(tmp_path, {"report.html": b"new"})
    with pytest.raises(InputError, match="did not write"):
        publish(tmp_path, {"report.html": b"newer", "figures/mine.png": b"ours"})
    kept = {path.name: path.read_bytes() for path in tmp_path.rglob("[!.]*.*")}
    assert kept == {"report.html": b"new", "mine.png": b"mine"}


def test_a_full_disk_leaves_earlier_output_whole(tmp_path, monkeypatch):
    publish(tmp_path, {"a": b"old", "b": b"old"})
    write = Path.write_bytes

    def fail_on_the_second(path, content):
        if content == b"second":
            raise OSError("No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fail_on_the_second)
    with pytest.raises(OSError, match="No space"):
        publish(tmp_path, {"a": b"first", "b": b"second"})
    assert [(tmp_path / name).read_bytes() for name in "ab"] == [b"old", b"old"]


def test_a_sentence_is_kept_once_in_each_section(tmp_path):
    page = Page(tmp_path)
    for title in ("Death", "Recurrence", "Death"):  # the first cell is run again
        page.show(Heading(title))
        page.show("A note.")
    assert page.blocks == [Heading("Death"), "A note.", Heading("Recurrence"), "A note."]


def test_a_damaged_ledger_is_refused(tmp_path):
    (tmp_path / ".medbp-files.json").write_text('["results.json"')
    with pytest.raises(InputError, match="damaged"):
        publish(tmp_path, {"results.json": b"{}"})


def test_a_figure_with_the_notebooks_own_font_is_the_same_from_a_worker(tmp_path):
    def drawn(jobs):
        with matplotlib.rc_context({"font.sans-serif": ["DejaVu Serif"]}), parallel_config("loky", n_jobs=jobs):
            figure, axes = new_figure()
            axes.plot([1, 2])
            (picture,) = Page(tmp_path).draw([Chart("line", figure, "", "")], "")
        return picture.files

    alone = drawn(1)
    assert b"DejaVuSerif" in alone["svg"]
    assert drawn(2) == alone
