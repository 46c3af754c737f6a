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

UNTESTABLE, INCONCLUSIVE = "untestable", "inconclusive"
VERDICTS: dict[Evidence, dict[bool | None, str]] = {
    "own numbers": {True: "arithmetic holds", False: "internally inconsistent", None: INCONCLUSIVE},
    "probable data": {True: "reproduced", False: "not reproduced", None: INCONCLUSIVE},
    "stand-in": {True: "consistent on stand-in", False: "not seen on stand-in", None: INCONCLUSIVE},
    "simulated": {True: UNTESTABLE, False: UNTESTABLE, None: UNTESTABLE},
}
SHARE_MARGIN = 0.02  # as in the contest of network and regression
RELATIVE_MARGIN = 0.1  # of the paper's figure, for anything that is no share


@dataclass(frozen=True)
class Test:
    """`holds` and `fails` take our interval, the claim's value and its margin. If neither is true, we cannot tell."""

    wording: str
    holds: Callable[[Interval, float, float], bool]
    fails: Callable[[Interval, float, float], bool]


INTERVAL_RULES = {
    "about": Test(
        "holds if our interval lies between {less} and {more}, and fails if it lies wholly outside",
        lambda ours, value, margin: value - margin <= ours.low and ours.high <= value + margin,
        lambda ours, value, margin: ours.high < value - margin or value + margin < ours.low,
    ),
    "at least": Test(
        "holds if our interval lies above {less}, and fails if it lies below",
        lambda ours, value, margin: ours.low >= value - margin,
        lambda ours, value, margin: ours.high < value - margin,
    ),
    "at most": Test(
        "holds if our interval lies below {more}, and fails if it lies above",
        lambda ours, value, margin: ours.high <= value + margin,
        lambda ours, value, margin: ours.low > value + margin,
    ),
    "above": Test(
        "holds if our interval lies above {value}; otherwise it fails if the interval lies below {more}",
        lambda ours, value, margin: ours.low > value,
        lambda ours, value, margin: ours.high <= value + margin,
    ),
    "below": Test(
        "holds if our interval lies below {value}; otherwise it fails if the interval lies above {less}",
        lambda ours, value, margin: ours.high < value,
        lambda ours, value, margin: ours.low >= value - margin,
    ),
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
    ours = found if isinstance(found, Interval) else Interval(found, found, found)
    if not np.isfinite(np.array(astuple(ours), dtype=float)).all():
        raise ValueError(f"{claim.result} is undefined, so the claim {claim.id} cannot be judged")
    holds, rule = _apply_rule(claim, ours)
    return Judgement(claim, found, rule, VERDICTS[evidence][None if claim.reason else holds])


def _apply_rule(claim: Claim, ours: Interval) -> tuple[bool | None, str]:
    """Whether the claim holds, or None if the result leaves that open; and the rule in words."""
    value = claim.value
    if claim.rule == "is true":
        return bool(ours.estimate), "holds if this is so"
    if claim.rule == "equals":
        same = f"{ours.estimate:{claim.format}}" == f"{value:{claim.format}}"
        return same, f"holds if this is {number(value, claim.format)}"
    test, margin = INTERVAL_RULES[claim.rule], SHARE_MARGIN if claim.share else RELATIVE_MARGIN * abs(value)
    bounds = {"value": value, "less": value - margin, "more": value + margin}
    rule = test.wording.format_map({name: number(bound, claim.format) for name, bound in bounds.items()})
    if margin:
        allowed = number(margin, claim.format.removeprefix("+"))
        rule += f" (we allow a margin of {allowed} around {number(value, claim.format)})"
    return True if test.holds(ours, value, margin) else False if test.fails(ours, value, margin) else None, rule
