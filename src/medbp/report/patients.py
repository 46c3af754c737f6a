"""The report's section on the patients: their flow, Table 1 and what the checks noticed."""

from matplotlib.figure import Figure

from medbp.cohort import Cohort
from medbp.evaluation.baseline import CohortSummary
from medbp.language import _, joined
from medbp.report.blocks import Blocks, Chart, Heading, Table
from medbp.report.style import PAPER, new_figure, wrapped

ROW_SPLIT = "This arm splits rows, so a patient with several can be on both sides. That flatters its results."


def cohort(summary: CohortSummary, cohort: Cohort, sample_size: bool = True) -> Blocks:
    yield Heading(_("The patients"))
    yield from flow(cohort, "flow", _("Flow of patients."))
    if sample_size:
        yield summary.sample_size_note
    legend = [
        _("Characteristics of the patients."),
        _("Values are median [quartiles], or number (% of those with a known value)."),
        _("An event counts at any time during follow-up.")
        if cohort.spec.outcome.horizon and not cohort.spec.split
        else "",
        _("Figures that rest on fewer than five patients are withheld.") if not cohort.spec.public else "",
    ]
    yield Table.of("baseline", summary.baseline, joined(*legend))


def flow(cohort: Cohort, name: str, caption: str) -> Blocks:
    sets = {_("Development set"): cohort, _("Test set"): cohort.external} if cohort.external else {"": cohort}
    yield Chart(name, _diagram(sets), caption, " ".join(text for each in sets.values() for text in _boxes(each)))
    yield from cohort.notes
    for note in cohort.external.notes if cohort.external else []:
        yield _("In the test set: {note}", note=note)


def _boxes(cohort: Cohort) -> tuple[str, str, str]:
    """Those who were read, left out and analysed."""
    left_out = [_("{reason}: {rows:,}", reason=_(reason), rows=rows) for reason, rows in cohort.flow]
    analysed = [_("Analysed: {rows:,}", rows=len(cohort))]
    if cohort.patients < len(cohort):
        analysed.append(_("Patients among them: {rows:,}", rows=cohort.patients))
    if cohort.events:
        analysed.append(_("With the outcome: {rows:,}", rows=cohort.events))
    if cohort.competing_events:
        analysed.append(_("With a competing event first: {rows:,}", rows=cohort.competing_events))
    total = _("Excluded: {rows:,}", rows=cohort.rows_read - len(cohort))
    lines = [total, *(wrapped(each, 26) for each in left_out)]
    return _("Rows in the table: {rows:,}", rows=cohort.rows_read), "\n".join(lines), "\n".join(analysed)


def _diagram(sets: dict[str, Cohort]) -> Figure:
    texts = {title: _boxes(each) for title, each in sets.items()}
    tallest = max(excluded.count("\n") + analysed.count("\n") for _read, excluded, analysed in texts.values())
    figure, panels = new_figure(len(sets), height=1.9 + 0.2 * tallest, squeeze=False)
    box = {"bbox": {"boxstyle": "square,pad=0.5", "facecolor": "white", "edgecolor": PAPER}, "fontsize": 9}
    arrow = {"arrowstyle": "<|-", "color": PAPER, "shrinkB": 0}
    left = 0.12 if len(sets) > 1 else 0.36
    for axes, (title, (read, excluded, analysed)) in zip(panels[0], texts.items(), strict=True):
        axes.set_title(title, loc="left", pad=12)
        axes.set_axis_off()
        last = axes.text(left - 0.1, 0.02, analysed, va="bottom", **box)
        axes.annotate(
            "", (left, 0.95), (left, 1), textcoords=("axes fraction", last), arrowprops=arrow | {"shrinkA": 5}
        )
        axes.annotate(
            excluded, (left, 0.6), (left + 0.16, 0.6), va="center", arrowprops=arrow | {"relpos": (0, 0.5)}, **box
        )
        axes.text(left - 0.1, 0.98, read, va="top", zorder=4, **box)
    return figure
