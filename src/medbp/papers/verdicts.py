"""Verdicts, computed. The kind of evidence bounds what a verdict may say."""

from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass
from functools import reduce
from importlib import import_module
from operator import getitem
from typing import Any

import numpy as np

from medbp.metrics.intervals import Interval, number
from medbp.papers.paper import Claim, Evidence, Paper

UNTESTABLE = "untestable"
VERDICTS: dict[Evidence, dict[bool, str]] = {
    "own numbers": {True: "arithmetic holds", False: "internally inconsistent"},
    "probable data": {True: "reproduced", False: "not reproduced"},
    "stand-in": {True: "consistent on stand-in", False: "not seen on stand-in"},
    "simulated": {True: UNTESTABLE, False: UNTESTABLE},
}


@dataclass(frozen=True)
class Test:
    wording: str  # {} is the claim's value
    passes: Callable[[Interval, Claim], bool]


RULES = {
    "equals": Test(
        "must be {}", lambda ours, claim: f"{ours.estimate:{claim.format}}" == f"{claim.value:{claim.format}}"
    ),
    "within": Test("must cover {}", lambda ours, claim: ours.low <= claim.value <= ours.high),
    "reaches": Test("must reach {}", lambda ours, claim: ours.high >= claim.value),
    "as low as": Test("must reach down to {}", lambda ours, claim: ours.low <= claim.value),
    "above": Test("must lie above {}", lambda ours, claim: ours.low > claim.value),
    "below": Test("must lie below {}", lambda ours, claim: ours.high < claim.value),
    "is true": Test("must be yes", lambda ours, claim: bool(ours.estimate)),
}


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    found: Interval | float | bool | None
    rule: str
    verdict: str


def audit(paper: Paper) -> dict[str, Any]:
    """The paper's arithmetic, redone from the facts that it prints."""
    return dict(import_module(f"medbp.studies.{paper.study}.audit").audit(paper.facts))


def judge(paper: Paper, results: Mapping[str, Mapping[str, Any]]) -> list[Judgement]:
    """`results` maps each cohort to its results.json. A claim that points at nothing is an error."""
    audited = audit(paper)
    return [
        _judge(claim, paper.cohorts[claim.cohort], results[claim.cohort])
        if claim.cohort
        else _judge(claim, "own numbers", audited)
        for claim in paper.claims
    ]


def _judge(claim: Claim, evidence: Evidence, results: Mapping[str, Any]) -> Judgement:
    if claim.rule == UNTESTABLE or claim.result is None:
        return Judgement(claim, None, "", UNTESTABLE)
    found: Any = reduce(getitem, claim.result.split("."), results)
    if isinstance(found, Mapping):
        found = Interval(found["estimate"], found["low"], found["high"])
    ours, test = found if isinstance(found, Interval) else Interval(found, found, found), RULES[claim.rule]
    if not np.isfinite(np.array(astuple(ours), dtype=float)).all():
        raise ValueError(f"{claim.result} is undefined, so the claim {claim.id} cannot be judged")
    passes = test.passes(ours, claim)
    bound = number(claim.value, claim.format) if claim.value else "0"
    return Judgement(claim, found, test.wording.format(bound), VERDICTS[evidence][passes])
