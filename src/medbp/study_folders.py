"""Which studies there are. Each is a folder with a paper.toml, inside the package or in $MEDBP_STUDIES."""

import os
import tomllib
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent
# A wheel carries the notebooks inside the package; a checkout keeps them at its root.
NOTEBOOKS = PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parents[1] / "notebooks"


def homes() -> list[Path]:
    return [PACKAGE / "studies", *map(Path, filter(None, os.environ.get("MEDBP_STUDIES", "").split(os.pathsep)))]


def study_folders() -> dict[str, Path]:
    return {paper.parent.name: paper.parent for home in homes() for paper in sorted(home.glob("*/paper.toml"))}


def read_paper(study: str) -> dict[str, Any]:
    return tomllib.loads((study_folders()[study] / "paper.toml").read_text(encoding="utf-8"))


def notebook_of(name: str) -> Path:
    """A study from outside the package keeps its notebook in its own folder."""
    folder = study_folders().get(name)
    return (folder if folder and folder.parent != PACKAGE / "studies" else NOTEBOOKS) / f"{name}.py"
