"""Kinds of chart that several studies draw."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from medbp.evaluation.lineup import MODELS
from medbp.metrics.arrays import Floats
from medbp.metrics.intervals import Interval
from medbp.report.style import (
    BLUE,
    GREY,
    PAPER,
    SKY,
    legend_above,
    model_label,
    model_mark,
    new_figure,
    shorten,
)


def limits(intervals: Iterable[Interval]) -> Floats:
    """Three rows: the estimates, the lower limits and the upper limits."""
    return np.array([[each.estimate, each.low, each.high] for each in intervals], dtype=float).reshape(-1, 3).T


def whiskers(axes: Axes, at: ArrayLike, intervals: Iterable[Interval], across: bool = False, **style: Any) -> None:
    """Estimates with their intervals: upright at x = `at`, or lying `across` at y = `at`."""
    estimate, low, high = limits(intervals)
    reach = np.maximum([estimate - low, high - estimate], 0)
    style = {"marker": "o", "linestyle": "none", "elinewidth": 1.2, **style}
    if across:
        axes.errorbar(estimate, at, xerr=reach, **style)
    else:
        axes.errorbar(at, estimate, yerr=reach, **style)


def band(axes: Axes, at: ArrayLike, intervals: Iterable[Interval], **style: Any) -> None:
    """A line with its interval shaded."""
    estimate, low, high = limits(intervals)
    (line,) = axes.plot(at, estimate, **style)
    axes.fill_between(at, low, high, color=line.get_color(), alpha=0.13, linewidth=0)


def model_style(name: str) -> dict[str, Any]:
    """Colour, marker and label for a model."""
    return {"label": model_label(name), **model_mark(name)}


def ratio_axis(axes: Axes, which: str) -> None:
    """A logarithmic axis with a few round ticks."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    if high / low < 4:
        axis.set_major_locator(MaxNLocator(4))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 100 else (1,), numticks=7))
    axis.set_minor_locator(NullLocator())


def as_percent(*axis: Any) -> None:
    for each in axis:
        each.set_major_formatter(FuncFormatter(lambda share, _: f"{round(100 * share, 6):g}%".replace("-", "−")))


def forest(table: pd.DataFrame, label: str, reference: float | None = None) -> Figure:
    """A row per row of `table`, with a dot and whisker for each of its columns of intervals."""
    series = table.shape[1]
    figure, axes = new_figure(height=1.2 + len(table) * (0.2 + 0.07 * series))
    for place, name in enumerate(table):
        offset = (place - (series - 1) / 2) * 0.6 / series
        style = model_style(name) if name in MODELS else {"label": name}
        whiskers(axes, np.arange(len(table)) + offset, table[name], across=True, **style)
    if reference is not None:
        axes.axvline(reference, color=GREY, linewidth=1)
    axes.set_yticks(range(len(table)), [shorten(name, 40) for name in table.index])
    axes.set(xlabel=label, ylim=(len(table) - 0.5, -0.5))
    axes.grid(axis="y", visible=False)
    if series > 1:
        legend_above(figure)
    return figure


def rerun_histograms(reruns: Mapping[str, ArrayLike], paper: Mapping[str, float]) -> Figure:
    """A panel per share: its spread over reruns, with the paper's figure marked where there is one."""
    figure, panels = new_figure(len(reruns), height=2.9, squeeze=False, sharey=True)
    for axes, (label, values) in zip(panels[0], reruns.items(), strict=True):
        finite = np.asarray(values, dtype=float)
        finite = finite[np.isfinite(finite)]
        distinct, counts = np.unique(finite, return_counts=True)
        if 0 < len(distinct) <= 25:
            width = 0.85 * np.diff(distinct).min() if len(distinct) > 1 else 0.02
            axes.bar(distinct, counts, width=width, color=SKY, label="Our reruns")
        else:
            axes.hist(finite, bins=25, color=SKY, rwidth=0.9, label="Our reruns")
        if label in paper:
            axes.axvline(paper[label], color=PAPER, linestyle="--", label="The paper")
        axes.set_xlabel(label)
        axes.xaxis.set_major_locator(MaxNLocator(5))
        as_percent(axes.xaxis)
        low, high = axes.get_xlim()  # a wide bar at 100% overhangs, but needs no tick beyond
        axes.set_xticks([tick for tick in axes.get_xticks() if low <= tick <= min(high, 1.001)])
    panels[0, 0].set_ylabel("Reruns")
    panels[0, 0].locator_params(axis="y", integer=True)
    legend_above(figure)
    return figure


def training_curves(histories: Mapping[str, Mapping[str, Floats]], goal: float | None = None) -> Figure:
    """A panel per fitted network's `history_`."""
    figure, panels = new_figure(len(histories), height=2.9, squeeze=False, sharey=True)
    for axes, (title, history) in zip(panels[0], histories.items(), strict=True):
        axes.semilogy(history["loss"], label="Training")
        if "validation_loss" in history:
            best = int(np.argmin(history["validation_loss"]))
            axes.semilogy(history["validation_loss"], linestyle="--", label="Validation")
            axes.plot(best, history["validation_loss"][best], "o", color=PAPER, label="Weights kept")
        if goal:
            axes.axhline(goal, color=PAPER, linestyle=":", label="Goal")
        axes.set(title=title, xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    panels[0, 0].set_ylabel("Mean squared error")
    ratio_axis(panels[0, 0], "y")
    legend_above(figure)
    return figure


def network_diagram(layers: Sequence[int], labels: Sequence[str]) -> Figure:
    """Nodes and connections, with a label under each layer. A layer of over 30 nodes is drawn with 30."""
    figure, axes = new_figure(height=3.2)
    heights = [np.arange(min(size, 30)) - (min(size, 30) - 1) / 2 for size in layers]
    lines = [
        [(place, start), (place + 1, end)]
        for place, (before, after) in enumerate(pairwise(heights))
        for start in before
        for end in after
    ]
    axes.add_collection(LineCollection(lines, colors="#bbbbbb", linewidths=0.4))
    for place, nodes in enumerate(heights):
        axes.plot([place] * len(nodes), nodes, "o", color=BLUE, markersize=min(10, 150 / max(map(len, heights))))
    axes.set_xticks(range(len(layers)), [f"{size} {label}" for size, label in zip(layers, labels, strict=True)])
    axes.set(yticks=[], xlim=(-0.3, len(layers) - 0.7))
    axes.tick_params(length=0)
    axes.grid(visible=False)
    axes.spines[:].set_visible(False)
    return figure
