"""The names that a page may use between double braces. A wrong name fails the build.

wisconsin, colon_trial, lesson_noise, ...   each run's results.json
facts.breast, audit.breast                  what a paper prints, and its arithmetic redone
comparisons                                 every contest of network and regression
survey.network.pools.all                    the survey of fifty cohorts; see survey_summary.py
measured.trainers                           the committed measurements in benchmarks/
claims, margins, version                    every paper's claims; the margins of their rules; medbp's version
verdict("breast", "epochs")                 the verdict on one claim; badge(...) around it adds the colour
show(value, ".1%")                          a number or an interval, formatted
expect(condition)                           nothing; fails the build if the prose beside it is no longer true
"""

from importlib.metadata import version
from typing import Any

from built import ROOT, STUDIES, comparisons, judgements, read_json, results, runs
from claims import badge
from survey_summary import summary

from medbp.metrics.intervals import NOT_ESTIMABLE
from medbp.papers import load_paper
from medbp.papers.verdicts import RELATIVE_MARGIN, SHARE_MARGIN, audit
from medbp.report import blocks


def substitutions() -> dict[str, Any]:
    papers = {study: load_paper(study) for study in STUDIES}
    measured = {path.stem: read_json(path) for path in ROOT.glob("benchmarks/*.json")}
    return {
        **{run.replace("-", "_"): results(run) for run in runs()},
        "comparisons": comparisons(),
        "survey": summary(),
        "measured": measured,
        "facts": {study: paper.facts for study, paper in papers.items()},
        "audit": {study: audit(paper) for study, paper in papers.items()},
        "margins": {"share": SHARE_MARGIN, "relative": RELATIVE_MARGIN},
        "claims": [each.claim for study in STUDIES for each in judgements(study).values()],
        "version": version("medbp"),
        "verdict": verdict,
        "badge": badge,
        "show": show,
        "expect": expect,
    }


def verdict(study: str, claim: str) -> str:
    return judgements(study)[claim].verdict


def show(value: Any, format_spec: str = ".3f") -> str:
    text = blocks.show(value, format_spec)
    if text == "–" or NOT_ESTIMABLE in text:
        raise ValueError("the prose quotes a result that is undefined")
    return text


def expect(condition: Any) -> str:
    if not condition:
        raise ValueError("the results no longer support the sentence beside this check")
    return ""
