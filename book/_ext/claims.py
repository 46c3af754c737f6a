"""A paper's claims as a list: what it says, what we found, the rule, and the verdict."""

from html import escape

from built import judgements

from medbp.papers.verdicts import Judgement
from medbp.report.blocks import show

TONES = {
    "reproduced": "yes",
    "arithmetic holds": "yes",
    "consistent on stand-in": "yes",
    "not reproduced": "no",
    "internally inconsistent": "no",
    "not seen on stand-in": "weak",
    "inconclusive": "none",
    "untestable": "none",
}


def badge(verdict: str) -> str:
    return f'<span class="medbp-verdict medbp-{TONES[verdict]}">{escape(verdict)}</span>'


def claims(study: str) -> str:
    judged = judgements(study).values()
    main, minor = ("".join(_item(study, each) for each in judged if each.claim.minor == kind) for kind in (False, True))
    details = f'<p>Details that bear on no conclusion:</p><ul class="medbp-claims">{minor}</ul>' if minor else ""
    return f'<ul class="medbp-claims">{main}</ul>{details}'


def _item(study: str, judgement: Judgement) -> str:
    claim, notes = judgement.claim, []
    place = f"§{claim.place}" if claim.place[0].isdigit() else claim.place
    place += f", n = {claim.denominator:,}" if claim.denominator else ""
    if judgement.found is not None:
        # Which table or figure this is, only numbering.py can say, once every page has been read.
        link = f' See <a data-shown-in="{study}/{claim.id}/{claim.cohort}/{claim.shown_in or ""}"></a>.'
        found = escape(f"{claim.measure}: {show(judgement.found, claim.format)}.") + (link if claim.cohort else "")
        notes.append(found if claim.reason else f"{found} The claim {escape(judgement.rule)}.")
    if claim.reason:
        notes.append(escape(claim.reason))
    if claim.chosen_after:
        notes.append(f'<b class="medbp-after">Chosen after the result was known:</b> {escape(claim.chosen_after)}')
    small = "".join(f"<small>{note}</small>" for note in notes)
    return (
        f"<li><div><span>{escape(claim.says)} <cite>Paper: {escape(place)}</cite></span>{small}</div>"
        f"{badge(judgement.verdict)}</li>"
    )
