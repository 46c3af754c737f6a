import re
from pathlib import Path

import pytest
from readme import agree

ROW = "| Colorectal | 1,000 reruns: −2% (−6% to +0%), AUC 0.59 | not seen on stand-in |"


@pytest.mark.parametrize(
    ("old", "new", "current"),
    [("0.59", "0.60", True), ("+0%", "−1%", True), ("0.59", "0.61", False), ("−2%", "+2%", False), ("not ", "", False)],
)
def test_the_table_is_stale_beyond_one_in_the_last_digit(old, new, current):
    assert agree(ROW, ROW.replace(old, new)) is current


def test_the_python_example_runs():
    (code,) = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "README.md").read_text(), re.DOTALL)
    exec(code, names := {})
    assert names["network"].score(names["X"], names["y"]) > 0.9
