"""Ways to draw estimates with their intervals.

Each takes DataFrames with `mean`, `low` and `high`, whose index gives the places to draw at.
"""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colors, ticker
from matplotlib.axes import Axes

from ginsim.plots.look import COLOURS, GREY, INK, legend, plain, series, short
from ginsim.results.display import plus_minus, with_interval
from ginsim.results.statistics import Estimate

Named = Sequence[tuple[str, Any]]
_MOST_MARKERS = 25


def frame_of(estimates: Sequence[tuple[Any, Estimate]]) -> Any:
    rows = [(each.mean, each.low, each.high, each.n) for _, each in estimates]
    index = pd.Index([key for key, _ in estimates], dtype=object, tupleize_cols=False)
    return pd.DataFrame(rows, index, ["mean", "low", "high", "n"])


def as_text(key: Any) -> str:
    if isinstance(key, tuple):
        return ", ".join(map(as_text, key))
    if isinstance(key, bool | np.bool_):
        return "yes" if key else "no"
    if key is None or key is pd.NA:
        return "none"
    return f"{key:g}" if isinstance(key, float) else short(str(key))


def percent(axis: Any) -> None:
    axis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axis.set_major_formatter(ticker.FuncFormatter(lambda at, _: f"{round(100 * at, 8):zg}%"))


def whole_ticks(ax: Axes) -> None:
    steps = [1, 2, 5, 10]
    ax.xaxis.set_major_locator(ticker.MaxNLocator("auto", steps=steps, integer=True, min_n_ticks=1))
    ax.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:z,.0f}"))


def reference(ax: Axes, at: float, upright: bool = False) -> None:
    """The line of no difference."""
    (ax.axvline if upright else ax.axhline)(at, color=GREY, linewidth=0.8, linestyle="-", zorder=1)


def _arms(frame: Any) -> Any:
    return np.maximum([frame["mean"] - frame["low"], frame["high"] - frame["mean"]], 0)


def _is_number(key: Any) -> bool:
    return isinstance(key, Real) and not isinstance(key, bool)


def _widest(named: Named) -> float:
    """The widest interval, as a part of the range of all."""
    ends = np.concatenate([frame[["low", "high"]].dropna().to_numpy(float) for _, frame in named])
    return float(np.diff(ends).max() / (np.ptp(ends) or 1)) if len(ends) else 0.0


def intervals(named: Named) -> str:
    """The words for the intervals of `lines`, which a large sample makes too short to see."""
    return "95% intervals" + " within the markers" * (_widest(named) < 0.02)


def name_places(ax: Axes, names: Sequence[str], room: int = 56) -> None:
    """Names 0, 1, 2... along the x axis, slanted if they would not fit in `room` letters."""
    step = 1 + len(names) // 30
    shown = [plain(name, 24) for name in names[::step]]
    crowded = (max(map(len, shown)) + 1) * len(shown) > room
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(0, len(names), step), shown, **(slant if crowded else {}))


def lines(ax: Axes, named: Named, *, share: bool = False, legend_title: str = "") -> None:
    """A line for each (name, frame). Places that are not numbers are not joined."""
    keys = list(dict.fromkeys(key for _, frame in named for key in frame.index))
    numeric, entries = all(map(_is_number, keys)), []
    apart = 0.0
    if numeric and 1 < len(keys) <= _MOST_MARKERS and len(named) > 2 and _widest(named) > 0.1:
        apart = min(np.diff(sorted(keys))) * 0.3 / len(named)  # or the bars would hide each other
    for number, (name, frame) in enumerate(named):
        look = series(number) if name else series(0) | {"color": "#3b3b3b"}
        aside = number - (len(named) - 1) / 2
        if numeric:
            frame = frame.sort_index()
            x = frame.index.to_numpy(float) + aside * apart
        else:
            x = np.array([keys.index(key) + aside * 0.5 / len(named) for key in frame.index])
            look["linestyle"] = "none"
        if numeric and len(keys) > _MOST_MARKERS:
            look["markevery"] = (number / len(named) / 10, 0.1)
            ax.fill_between(x, frame["low"], frame["high"], color=look["color"], alpha=0.2, lw=0)
        else:
            ax.errorbar(
                x, frame["mean"], _arms(frame), fmt="none", color=look["color"], lw=1, capsize=2.5
            )
        entries.append((ax.plot(x, frame["mean"], label=plain(name), **look)[0], name))
    if not numeric:
        name_places(ax, [as_text(key) for key in keys])
        ax.set_xlim(-0.5, len(keys) - 0.5)
    elif keys and len(keys) <= 13 and min(np.diff(sorted(keys)), default=1) >= np.ptp(keys) / 14:
        ax.set_xticks(keys, [as_text(key) for key in keys])
    elif all(key == int(key) for key in keys):
        whole_ticks(ax)
    if share:
        percent(ax.yaxis)
    if any(name for name, _ in named):
        legend(ax, entries, legend_title)


def histogram(ax: Axes, frame: Any) -> None:
    """Shares by whole numbers, as bars. Exact shares have no `low` and `high`."""
    x = frame.index.to_numpy(float)
    ax.bar(x, frame["mean"], 0.85 if len(x) < 60 else 1, color=COLOURS[0], alpha=0.75, lw=0)
    if "low" in frame:
        ax.vlines(x, frame["low"], frame["high"], color=INK, linewidth=0.7, linestyle="-")
    whole_ticks(ax)
    percent(ax.yaxis)


def rows(ax: Axes, frame: Any, *, share: bool = False, bars: bool = True) -> None:
    """A named row for each estimate, with its figures written in a column at the right."""
    y = np.arange(len(frame))
    if bars:
        ax.barh(y, frame["mean"], min(0.6, len(frame) / 6), color=COLOURS[0], alpha=0.75, lw=0)
    else:
        ax.plot(frame["mean"], y, color=COLOURS[0], marker="o", linestyle="none", zorder=3)
    ax.errorbar(frame["mean"], y, xerr=_arms(frame), fmt="none", color=INK, lw=0.9, capsize=3)
    ax.set_yticks(y, [plain(as_text(key), 24) for key in frame.index])
    ax.set_ylim(len(frame) - 0.4, -0.6)
    for place, estimate in enumerate(_estimates(frame)):
        mean, interval = with_interval(estimate, share)
        ax.annotate(
            f"{mean}\n{interval}" if len(frame) <= 8 else f"{mean} ({interval})",
            (1, place),
            (5, 0),
            xycoords=ax.get_yaxis_transform(),
            textcoords="offset points",
            va="center",
            fontsize=7.5,
        )
    ax.grid(False, axis="y")
    ax.grid(True, axis="x")
    ax.tick_params(axis="y", length=0)
    if share:
        percent(ax.xaxis)


def _estimates(frame: Any) -> list[Estimate]:
    figures = frame[["mean", "low", "high"]].to_numpy(float)
    return [Estimate(mean, low, high, 0) for mean, low, high in figures]


def heat_map(
    ax: Axes,
    frame: Any,
    down: Sequence[Any],
    across: Sequence[Any],
    *,
    scale: str,
    share: bool = False,
    centre: float | None = None,
) -> str:
    """Cells indexed by (one of `down`, one of `across`). Returns words for their intervals.

    Where there is room each has its figures written in it, with its `mark` if there is one.
    """
    grid = np.full((len(down), len(across)), np.nan)
    places = [(down.index(row), across.index(column)) for row, column in frame.index]
    for place, mean in zip(places, frame["mean"], strict=True):
        grid[place] = mean
    diverging = centre is not None
    norm = colors.CenteredNorm(centre) if centre is not None else None
    image = ax.imshow(grid, "RdBu" if diverging else "cividis", norm, aspect="auto")
    bar = ax.figure.colorbar(image, ax=ax, fraction=0.05, pad=0.025, aspect=28)
    bar.set_label(plain(scale, 44))
    bar.outline.set_visible(False)
    if share:
        percent(bar.ax.yaxis)
    box, to_points = ax.get_window_extent(), 72 / ax.figure.dpi
    name_places(ax, [as_text(key) for key in across], int(box.width * to_points / 5.2))
    step = 1 + len(down) // 30
    ax.set_yticks(range(0, len(down), step), [plain(as_text(key), 24) for key in down[::step]])
    ax.grid(False)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    size = min(
        8.5, box.width * to_points / len(across) / 4.3, box.height * to_points / len(down) / 2.7
    )
    estimates, factor = _estimates(frame), 100 if share else 1
    if size < 4.5:
        widest = max((each.half_width for each in estimates if each.half_width >= 0), default=0)
        return f"95% intervals reach ±{widest * factor:.2g}{'%' * share} at most"
    typical = sorted(estimates, key=lambda each: np.nan_to_num(each.half_width))[len(frame) // 2]
    flags = frame["mark"] if "mark" in frame else [""] * len(frame)
    for (row, column), estimate, flag in zip(places, estimates, flags, strict=True):
        if not np.isnan(estimate.mean):
            red, green, blue, _ = image.to_rgba(np.array([estimate.mean]))[0]
            ink = "white" if 0.3 * red + 0.59 * green + 0.11 * blue < 0.5 else INK
            text = plus_minus(estimate, share, typical).replace(" ", f"{flag}\n")
            ax.text(column, row, text, ha="center", va="center", fontsize=size, color=ink)
    return "per cent, " * share + "± the 95% interval"
