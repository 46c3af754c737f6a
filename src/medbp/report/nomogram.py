"""A nomogram: a scale of points, a line for each input, and the total points above what they predict."""

from itertools import accumulate, pairwise

from matplotlib.axes import Axes

from medbp.evaluation.equation import Equation
from medbp.evaluation.points import Points, Ticks, round_numbers
from medbp.evaluation.tasks import Coding
from medbp.language import _, joined
from medbp.metrics.intervals import number
from medbp.report.blocks import Chart
from medbp.report.kinds import kind_of
from medbp.report.style import BLUE, PAPER, display_width, new_figure, shorten, wrapped
from medbp.report.subject import Subject

MOST_LINES, MOST_LEVELS = 18, 12  # an A4 page holds no more
FONT_SIZE = 9
LETTER = 1.95  # the width of one in that size, in points of the scale
LEFT, RIGHT = -44, 106
Labels = list[tuple[float, str]]  # where each tick is, and what it reads


def nomogram(subject: Subject, equation: Equation, coding: Coding) -> Chart | str:
    """The figure, or the reason why there is none."""
    points = Points.of(equation, coding, subject.cohort)
    if points is None or len(points.outcome) < 2:
        return _("There is no nomogram, because the regression predicts nearly the same for everyone.")
    levels = max((len(scale.ticks) for scale in points.scales if not scale.numeric), default=0)
    if len(points.scales) > MOST_LINES or levels > MOST_LEVELS:
        return _("There is no nomogram, because the regression has too many inputs or categories for one page.")

    kind, lines = kind_of(subject), len(points.scales)
    figure, axes = new_figure(height=0.4 * (lines + 3.6))
    axes.set(xlim=(LEFT, RIGHT), ylim=(lines + 3, -0.6))
    axes.set_axis_off()
    _ruler(axes, 0, _("Points"), 100)
    for place, scale in enumerate(points.scales):
        name = shorten(subject.cohort.spec.label(scale.name), 44)
        if place and points.scales[place - 1].name == scale.name:
            name = _("{input}, continued", input=shorten(name, 32))
        if scale.numeric:
            _numbers(axes, place + 1, name, [(at, number(float(value), ",.6g")) for value, at in scale.ticks.items()])
        else:
            _categories(axes, place + 1, name, scale.ticks)

    total = min(points.total, 1.1 * max(points.outcome.values())) if 0.99 in points.outcome else points.total
    _ruler(axes, lines + 1.4, _("Total points"), total)
    shown = "{:.3g}%" if kind.predicts_risk else "{:,.6g}"
    size = 100 if kind.predicts_risk else 1
    outcomes = [(100 * at / total, shown.format(size * float(value))) for value, at in points.outcome.items()]
    name = kind.predicted() if kind.predicts_risk else _("median, {unit}", unit=subject.unit)
    _numbers(axes, lines + 2.4, name[:1].upper() + name[1:], outcomes, BLUE, ends=False)
    caption = joined(
        _("{title}.", title=subject.heading(_("Nomogram of the regression"))),
        subject.outcome_sentence,
        _(
            "Find each input's value on its line, and read its points on the top scale. Add them up, find the sum on "
            "the scale of total points, and read the prediction below it. An input whose effect turns continues on a "
            "further line. For a value that is missing or off its line, use the calculator."
        ),
    )
    return Chart(subject.named("nomogram"), figure, caption, _("A nomogram, with a scale for each input."))


def level_name(level: str | float) -> str:
    return level if isinstance(level, str) else _("yes") if level else _("no")


def _line(axes: Axes, y: float, name: str, places: list[float], colour: str = PAPER) -> None:
    axes.text(LEFT, y, wrapped(name, 21), va="center", fontsize=FONT_SIZE, linespacing=1)
    axes.plot([min(places), max(places)], [y, y], color=colour, linewidth=1)


def _tick(axes: Axes, y: float, at: float, text: str, above: bool, label_at: float, colour: str = PAPER) -> None:
    side = -1 if above else 1
    axes.plot([at, at, label_at], [y, y + 0.07 * side, y + 0.14 * side], color=colour, linewidth=0.7)
    axes.text(label_at, y + 0.16 * side, text, ha="center", va="bottom" if above else "top", fontsize=FONT_SIZE)


def _ruler(axes: Axes, y: float, name: str, length: float) -> None:
    _line(axes, y, name, [0, 100])
    for steps, height in ((12, 0.14), (60, 0.07)):
        step = min(filter(None, round_numbers(0, length, steps)))
        values = [step * count for count in range(int(length / step + 1e-9) + 1)]
        axes.vlines([100 * value / length for value in values], y, y - height, color=PAPER, linewidth=0.7)
        for value in values * (steps == 12):
            axes.text(100 * value / length, y - 0.16, f"{value:g}", ha="center", va="bottom", fontsize=FONT_SIZE)


def _numbers(axes: Axes, y: float, name: str, labels: Labels, colour: str = PAPER, ends: bool = True) -> None:
    """As many as fit, in their order. With `ends`, the first two always show, on either side if the line is short."""
    _line(axes, y, name, [at for at, _text in labels], colour)
    placed: Labels = []
    for place, (at, text) in enumerate(labels):
        fits = all(abs(at - other) >= _room(text, words) + LETTER for other, words in placed)
        if fits or (ends and place == 1):
            _tick(axes, y, at, text, above=not fits, label_at=at, colour=colour)
            placed.append((at, text))


def _categories(axes: Axes, y: float, name: str, ticks: Ticks) -> None:
    """Every one, above and below in turn. A label that would cover its neighbour moves aside."""
    _line(axes, y, name, list(ticks.values()))
    width = min(24, int(100 / LETTER / -(-len(ticks) // 2)) - 1)
    labels = sorted((at, shorten(level_name(level), width)) for level, at in ticks.items())
    for above, row in ((False, labels[::2]), (True, labels[1::2])):
        first, last = (_room(text, "") - LETTER for _at, text in (row[0], row[-1]))
        gaps = [0, *accumulate(_room(one[1], other[1]) for one, other in pairwise(row))]
        lowest, highest = min(first - 6, 8), RIGHT - last - gaps[-1]
        starts = accumulate(
            (min(max(at - gap, lowest), highest) for (at, _text), gap in zip(row, gaps, strict=True)), max
        )
        for (at, text), start, gap in zip(row, starts, gaps, strict=True):
            _tick(axes, y, at, text, above, start + gap)


def _room(one: str, other: str) -> float:
    """The least distance between the middles of two labels."""
    return LETTER * (1 + (display_width(one + other) + (one + other).count("%")) / 2)  # a % is wide
