"""The guide's example, run while the book is built."""

import shutil
import tempfile
from pathlib import Path

from built import ROOT

from medbp.cohort import load_cohort
from medbp.cohort.describe import describe
from medbp.cohort.drafting.draft import draft_spec


def example_output(command: str) -> str:
    """What `medbp init` writes, or `medbp check` prints, for the guide's example."""
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "study.toml")
        draft_spec("colorectal", shutil.copy(ROOT / "book/guide/example.csv", folder), spec)
        return spec.read_text(encoding="utf-8") if command == "init" else describe(load_cohort(spec))
