"""The worked step of back-propagation: a 2-2-1 network, drawn with its numbers."""

from collections.abc import Mapping, Sequence
from itertools import product

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from medbp.lessons.trainers.worked_step import Step
from medbp.metrics.arrays import Floats
from medbp.metrics.intervals import number
from medbp.network.layers import Layer, unflatten
from medbp.report.blocks import Blocks, Chart, Table
from medbp.report.style import BLUE, VERMILION, new_figure

SIZES = (2, 2, 1)
NAMES = ("w₁₁", "w₁₂", "w₂₁", "w₂₂", "b₁", "b₂", "v₁", "v₂", "c")  # in the order of the flat vector
HEIGHTS = ((1, -1), (1, -1), (0,))


def worked(hand: Mapping[str, Floats], gradient: Floats, step: Step, learning_rate: float) -> Blocks:
    """`hand` holds x, sums, h, z, p, delta and hidden_delta; `gradient` is the one worked out from them."""
    yield Chart(
        "step",
        _diagram(hand, step.weights, gradient),
        "One patient through a network of two inputs, two hidden nodes and one output. Forward, lines carry weights "
        "and circles hold values. Backward, lines carry gradients and nodes hold their δ. Biases are not drawn.",
        "The same small network twice: with arrows running towards the output, then with arrows running back.",
    )
    table = pd.DataFrame(
        {
            "Before": step.weights,
            "Gradient by hand": gradient,
            "By medbp": step.gradient,
            "By nudging": step.nudged,
            "After": step.new_weights,
        },
        pd.Index(NAMES, name="Weight"),
    )
    caption = f"Every weight, its gradient found in three ways, and one step at a learning rate of {learning_rate:g}."
    yield Table.of("step", table, caption, ".4f")


def _diagram(hand: Mapping[str, Floats], weights: Floats, gradient: Floats) -> Figure:
    figure, (forward, backward) = new_figure(rows=2, height=5.2)
    inputs = _labels(("x₁", "x₂"), hand["x"])
    values = [inputs, _labels(("h₁", "h₂"), hand["h"]), _labels(("p",), hand["p"])]
    deltas = [inputs, _labels(("δ₁", "δ₂"), hand["hidden_delta"]), _labels(("δ",), hand["delta"])]
    _draw(forward, values, unflatten(weights, SIZES), BLUE, "->")
    _draw(backward, deltas, unflatten(gradient, SIZES), VERMILION, "<-")
    forward.set_title("Forward: from measurements to a risk", loc="left")
    backward.set_title("Backward: from the error to each weight's share of it", loc="left")
    return figure


def _labels(names: Sequence[str], values: Floats) -> list[str]:
    return [f"{name}\n{number(value, '.3f')}" for name, value in zip(names, values, strict=True)]


def _draw(axes: Axes, units: Sequence[Sequence[str]], layers: Sequence[Layer], colour: str, arrow: str) -> None:
    line = {"arrowstyle": arrow, "color": colour, "shrinkA": 25, "shrinkB": 25}
    blank = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
    for place, layer in enumerate(layers):
        for (above, end), (below, start) in product(enumerate(HEIGHTS[place + 1]), enumerate(HEIGHTS[place])):
            axes.annotate("", (place + 1, end), (place, start), arrowprops=line)
            along = 0.3 if end == -start else 0.5  # clear of the point where two lines cross
            at = (place + along, start + along * (end - start))
            axes.text(*at, number(layer.weights[above, below], ".3f"), ha="center", va="center", bbox=blank)
    for place, labels in enumerate(units):
        for height, label in zip(HEIGHTS[place], labels, strict=True):
            axes.plot(place, height, "o", markersize=46, markerfacecolor="white", markeredgecolor=colour)
            axes.text(place, height + 0.04, label, ha="center", va="center")
    axes.set(xlim=(-0.2, 2.2), ylim=(-1.6, 1.6))
    axes.set_axis_off()
