"""What the notebooks left in build/, and the verdicts that follow from it."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from medbp.metrics.intervals import Interval
from medbp.papers import load_paper
from medbp.papers.verdicts import Judgement, judge

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build"
_TOC = yaml.safe_load((ROOT / "book/_toc.yml").read_bytes())
_ENTRIES = [[chapter, *chapter.get("sections", [])] for part in _TOC["parts"] for chapter in part["chapters"]]
CHAPTERS = [[entry["file"] for entry in chapter] for chapter in _ENTRIES]  # each one's page, then its notebooks
TITLES = {entry["file"]: entry["title"] for chapter in _ENTRIES for entry in chapter if "title" in entry}
STUDIES = tuple(page.removeprefix("studies/") for page, *_ in CHAPTERS if page.startswith("studies/"))
ENDPOINTS = {"comparison": "", "recurrence": "recurrence", "admission": "at admission"}


def read_json(path: Path) -> dict[str, Any]:
    """A results file, with its intervals as Interval objects."""
    return json.loads(path.read_bytes(), object_hook=_as_interval)


@cache
def results(run: str) -> dict[str, Any]:
    return read_json(BUILD / run / "results.json")


def runs() -> list[str]:
    """The bundled cohorts and the lessons that have been run. A user's own folder in build/ is not one."""
    names = [spec.parent.name for spec in ROOT.glob("data/*/study.toml")]
    names += [notebook.stem for notebook in ROOT.glob("notebooks/lesson-*.py")]
    return sorted(name for name in names if (BUILD / name / "results.json").is_file())


def comparisons() -> list[dict[str, Any]]:
    """Every contest of network and regression in the book's cohorts, each with its study, cohort and endpoint."""
    return [
        {"study": study, "cohort": cohort, "evidence": evidence, "endpoint": endpoint} | results(cohort)[key]
        for study in STUDIES
        for cohort, evidence in load_paper(study).cohorts.items()
        for key, endpoint in ENDPOINTS.items()
        if results(cohort).get(key)
    ]


@cache
def judgements(study: str) -> dict[str, Judgement]:
    paper = load_paper(study)
    judged = judge(paper, {cohort: results(cohort) for cohort in paper.cohorts})
    return {judgement.claim.id: judgement for judgement in judged}


def _as_interval(entry: dict[str, Any]) -> Any:
    if set(entry) != {"estimate", "low", "high"}:
        return entry
    return Interval(**{key: float("nan") if value is None else value for key, value in entry.items()})
