"""Plots of a sweep. They take its frame, or any selection of its rows."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from ginsim.experiments.result import Result
from ginsim.inputs import values
from ginsim.inputs.errors import InputError
from ginsim.plots import marks, words
from ginsim.plots.look import drawing, label
from ginsim.results.metrics import metrics_of

MOST_LINES = 8
_FIGURES = ["mean", "low", "high"]


@dataclass(frozen=True)
class _Cells:
    """The rows of one metric."""

    rows: Any
    keys: list[str]  # the columns that tell the rows apart
    title: str
    unit: str
    size: str
    share: bool


def keys_of(frame: Any) -> list[str]:
    """The varied keys and groups that have more than one value; or the first, if none has."""
    keys = list(frame.columns[: frame.columns.get_loc("metric")])
    return [key for key in keys if frame[key].nunique(dropna=False) > 1] or keys[:1]


def is_sweep(frame: Any) -> bool:
    return isinstance(frame, pd.DataFrame) and {"metric", "n", "diff", *_FIGURES} <= set(frame)


def frame_of(sweep: Any) -> Any:
    frame = sweep.frame() if isinstance(sweep, Result) and hasattr(sweep, "frame") else sweep
    if not is_sweep(frame):
        raise InputError(f"this plot takes the result of gs.sweep, not {type(sweep).__name__}")
    if frame.empty:
        raise InputError("there is nothing to plot: this selection of the sweep has no rows")
    return frame


def main_metrics(frame: Any) -> list[str]:
    """Player 0's results first, then the round's; or those that the sweep was asked for."""
    present = list(frame["metric"].unique())
    if len(present) <= 6:
        return present
    won = ["game_win_rate_0"] if "game_win_rate_0" in present else ["round_win_rate_0"]
    gained = ["margin"] if "margin" in present else ["points_per_round_0"]
    usual = [name for name in (*won, *gained, "turns", "gin_rate") if name in present]
    return usual if len(usual) == 4 else present[:6]


def _cells(sweep: Any, metric: str | None, diff: bool) -> _Cells:
    frame = frame_of(sweep)
    metric = values.or_default(metric, main_metrics(frame)[0])
    name = values.choice("metric", metric, frame["metric"].unique())
    rows = frame[frame["metric"] == name]
    title, counted = words.capital(words.spaced((name,))), ""
    share = "rate" in name or name.endswith("share")
    if (result := getattr(frame, "result", None)) is not None and name != "share":
        cells = [cell for cell in result.played.plan.cells if name in metrics_of(cell)]
        figure = metrics_of(cells[0])[name]
        title, share = words.metric(cells[0], name), figure.is_share
        if ":" in title and not title.startswith("Share") and _seats_vary(cells):
            title = f"{title.partition(':')[0]}: player {name[-1] if name[-1].isdigit() else 0}"
        counted = " games" if figure.source == "games" else " rounds"
    least, most = rows["n"].min(), rows["n"].max()
    size = (f"{least:,}" if least == most else f"{least:,} to {most:,}") + counted
    size = f"{size} a cell" if counted else f"n = {size} a cell"
    unit = title.partition(":")[0]
    if diff:
        rows = rows.assign(mean=rows["diff"], low=rows["diff_low"], high=rows["diff_high"])
        unit = "Difference from the baseline cell"
    return _Cells(rows, keys_of(rows), title, unit, size, share)


def _seats_vary(cells: list[Any]) -> bool:
    return len({tuple(cell.labels) for cell in cells}) > 1


def _key(role: str, given: str | None, keys: list[str]) -> str:
    return keys[0] if given is None else values.choice(f"key for {role}", given, keys)


def _places(rows: Any, keys: list[str]) -> list[Any]:
    parts = zip(*(rows[key].tolist() for key in keys), strict=True)
    places = [tuple(None if pd.isna(each) else each for each in part) for part in parts]
    return places if len(keys) > 1 else [place[0] for place in places]


def line_count(frame: Any) -> int:
    return math.prod(frame[key].nunique(dropna=False) for key in keys_of(frame)[1:])


def sweep_lines(
    sweep: Any,
    metric: str | None = None,
    x: str | None = None,
    *,
    diff: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A metric along one varied key, with a line for each value of the others.

    x: by default the first key. diff: draw the paired difference from the baseline cell.
    """
    diff = values.option("diff", diff)
    cells = _cells(sweep, metric, diff)
    along = _key("x", x, cells.keys)
    others = [key for key in cells.keys if key != along]
    rows = cells.rows.set_axis(pd.Index(_places(cells.rows, [along]), dtype=object))
    lines = _places(rows, others) if others else [""] * len(rows)
    named = [
        (marks.as_text(line), rows[[each == line for each in lines]])
        for line in dict.fromkeys(lines)
    ]
    with drawing(ax) as ax:
        marks.lines(ax, named, share=cells.share, legend_title=", ".join(map(words.key, others)))
        if diff:
            marks.reference(ax, 0)
        note = f"{cells.size}; {marks.intervals(named)}"
        label(ax, cells.title, note, words.key(along), cells.unit)
    return ax


def sweep_heat_map(
    sweep: Any,
    metric: str | None = None,
    x: str | None = None,
    *,
    diff: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """A metric over a grid: one varied key across, and the others down. See `sweep_lines`."""
    diff = values.option("diff", diff)
    cells = _cells(sweep, metric, diff)
    across = _key("x", x, cells.keys)
    down = [key for key in cells.keys if key != across]
    if not down:
        raise InputError(f"a heat map needs two varied keys, not {across} alone: use sweep_lines")
    ys, xs = _places(cells.rows, down), _places(cells.rows, [across])
    places = pd.Index(list(zip(ys, xs, strict=True)), tupleize_cols=False)
    with drawing(ax) as ax:
        reading = marks.heat_map(
            ax,
            cells.rows.set_axis(places),
            list(dict.fromkeys(ys))[::-1],
            list(dict.fromkeys(xs)),
            scale=cells.unit,
            share=cells.share,
            centre=0 if diff else None,
        )
        y = ", ".join(map(words.key, down))
        label(ax, cells.title, f"{cells.size}; {reading}", words.key(across), y)
    return ax
