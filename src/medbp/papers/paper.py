"""A paper's file: its citation, the facts and figures that it prints, and its claims."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from medbp.study_folders import read_paper

Evidence = Literal["own numbers", "probable data", "stand-in", "simulated"]
Rule = Literal["equals", "is true", "about", "at least", "at most", "above", "below", "untestable"]


class Claim(BaseModel):
    """What the authors assert, at the strength at which they assert it, and the result that it is held against.

    `result` is a dotted path: into the results.json of `cohort`, or into the paper's audit if there is no cohort.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    place: str
    says: str
    rule: Rule
    value: float = 0.0
    denominator: int | None = None
    cohort: str | None = None
    result: str | None = None
    measure: str | None = None  # what the result is, in words
    format: str = ".3f"  # for "equals", the precision to which the paper prints the value
    share: bool = False  # the result is a proportion, an AUC or a difference between two; it sets the margin
    reason: str | None = None  # why it is untestable, or why this result could not tell the claim from its opposite
    shown_in: str | None = None  # the cohort's table or figure that decides it
    chosen_after: str | None = None  # any rule, wording or method that was settled once its result was known
    minor: bool = False  # it bears on no conclusion

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not (self.reason if self.rule == "untestable" else self.result and self.measure):
            raise ValueError(f"{self.id} needs a result and a measure, or the reason why it is untestable")
        return self


class Paper(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    study: str
    kind: str  # of outcome
    citation: str
    settings: dict[str, Any] = {}  # of its network and experiment, as we read them
    cohorts: dict[str, Evidence] = {}
    facts: dict[str, Any] = {}
    claims: list[Claim] = []


def load_paper(study: str) -> Paper:
    return Paper(study=study, **read_paper(study))
