"""The guide's worked example, command by command."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
from commands.hospital import command

GUIDE = Path(__file__).parents[2] / "book/guide"


def test_the_worked_example(tmp_path):
    shutil.copy(GUIDE / "example.csv", tmp_path)
    lines = re.findall(
        r"^(?:medbp|papermill) \S*[a-z] .*(?=\n```)", (GUIDE / "your-table.md").read_text(), re.MULTILINE
    )
    assert len(lines) == 6
    pd.read_csv(GUIDE / "example.csv", header=1, dtype=str)[100:].to_excel(tmp_path / "later.xlsx", index=False)
    for line in lines:
        done = command(tmp_path, *shlex.split(line))
        assert done.returncode == 0, done.stderr
        assert "unknown parameter" not in done.stderr
    first, again = (json.loads((tmp_path / out / "results.json").read_bytes()) for out in ("results", "again"))
    assert first["cohort"] == again["cohort"]
    assert first["comparison"]["difference"] != again["comparison"]["difference"]  # another seed
    assert first["comparison"]["models"]["regression"]["c_index"]["low"] > 0.55
    assert len((tmp_path / "predictions.csv").read_text().splitlines()) == 301
