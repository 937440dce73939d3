"""The paper's figures, drawn from the stored tables."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.lab import LIMITS, PLAYS, Lab
from analysis.scores import GRID, SCORE_LIMITS
from analysis.stopping import LAST_TURNS
from ginsim import plots
from ginsim.plots import marks

LIMIT_AXIS = "Knock limit (0 is gin only)"
PLAY_NAMES = {play: f"{play}'s play" for play in PLAYS}
_TURNS_SHOWN = range(1, 11)


def page(down: int, across: int, size: tuple[float, float]) -> tuple[Figure, Any]:
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots(down, across, squeeze=False).ravel()
    figure.draw_without_rendering()  # titles and legends are fitted to the axes' true width
    return figure, axes


def lines(ax: Axes, rows: Any, line: str, x: str, words: tuple[str, str, str], **how: Any) -> None:
    """A line for each value of a column. `words` are the title and the names of the axes."""
    named = [(name, part.set_index(x)) for name, part in rows.groupby(line, sort=False)]
    marks.lines(ax, named, share=how.get("share", False))
    if "level" in how:
        marks.reference(ax, how["level"])
    sizes = " to ".join(dict.fromkeys(f"{n:,}" for n in (rows["n"].min(), rows["n"].max())))
    note = f"{sizes} {how.get('unit', 'rounds')} for each marker; {marks.intervals(named)}"
    plots.label(ax, words[0], note, *words[1:])


def limits(lab: Lab) -> Figure:
    rows = lab.read("limits").query("design == 'upcard'")
    panels = {
        "turns": ("Length of a round", "Turns of both players"),
        "first_edge": ("The first player's edge", "Points a round"),
        "knock_rate": ("Won by a knock", "Share of rounds"),
        "gin_rate": ("Won by gin", "Share of rounds"),
        "undercut_rate": ("Won by an undercut", "Share of rounds"),
        "dead_rate": ("Dead", "Share of rounds"),
        "points": ("Points scored", "Mean points a round"),
        "spread": ("Spread of the points", "Standard deviation"),
    }
    figure, axes = page(4, 2, (10.5, 12))
    for ax, (metric, (title, y)) in zip(axes, panels.items(), strict=True):
        chosen, share = rows[rows["metric"] == metric], metric.endswith("rate")
        lines(ax, chosen, "player", "limit", (title, LIMIT_AXIS, y), share=share)
    return figure


def upcard(lab: Lab) -> Figure:
    rows = lab.read("limits").query("player == 'card'")
    figure, axes = page(1, 2, (10.5, 3.8))
    panels = {"turns": "Length of a round", "first_edge": "The first player's edge"}
    for ax, (metric, title), y in zip(axes, panels.items(), ("Turns", "Points"), strict=True):
        words = (f"{title}, between card players", "Limit, or value of the upcard", y)
        lines(ax, rows[rows["metric"] == metric], "design", "limit", words)
    return figure


def draw_card(ax: Axes, lab: Lab, play: str) -> None:
    """The chance of knocking by limit and turn, over both sides and the faces of the die."""
    last_turns = lab.card(play)[:, 1:].transpose(1, 0, 2).reshape(len(LIMITS) - 1, -1)
    chances = np.array([(last_turns >= turn).mean(axis=1) for turn in _TURNS_SHOWN])
    edges = (0.5, len(LIMITS) - 0.5, 0.5, _TURNS_SHOWN[-1] + 0.5)
    image = ax.imshow(chances, "Blues", vmin=0, vmax=1, origin="lower", aspect="auto", extent=edges)
    bar = ax.figure.colorbar(image, ax=ax, label="Chance of knocking", pad=0.02)
    marks.percent(bar.ax.yaxis)
    ax.set(xticks=LIMITS[1:], yticks=_TURNS_SHOWN)
    ax.grid(False)
    ax.text(1, _TURNS_SHOWN[-1] - 1, "Wait for gin", fontsize=11)
    ax.text(LIMITS[-1], 1.3, "Knock", color="white", ha="right", fontsize=11)
    note = f"The card for {PLAY_NAMES[play]}, averaged over both sides"
    plots.label(ax, "When to take a legal knock", note, "Knock limit", "Your turn")


def knocking(lab: Lab) -> Figure:
    figure, axes = page(1, 2, (10.5, 4.2))
    draw_card(axes[0], lab, "greedy")
    rows = lab.read("mistakes").query("play == 'greedy' and against == 'card' and limit != 'all'")
    rows = rows.astype({"limit": int}).replace({"habit": {"at once": "always knock at once"}})
    rows = rows.replace({"habit": {"gin only": "always wait for gin"}})
    words = ("What a habit costs against the card", LIMIT_AXIS, "Margin, points a round")
    lines(axes[1], rows, "habit", "limit", words, level=0)
    return figure


def cut_offs(lab: Lab) -> Figure:
    rows = lab.read("cut_offs").replace({"play": PLAY_NAMES})
    rows = rows[rows["last_turn"] < LAST_TURNS[-1]]
    figure, axes = page(1, 2, (10.5, 3.8))
    for ax, limit in zip(axes, SCORE_LIMITS, strict=True):
        words = (
            f"Fixed cut-offs against the card, limit {limit}",
            "Last turn on which to knock (0 is never)",
            "Margin, points a round",
        )
        lines(ax, rows[rows["limit"] == limit], "play", "last_turn", words, level=0)
    return figure


def skill(lab: Lab) -> Figure:
    rows = lab.read("skill").query("metric == 'games_won'")
    rows["pair"] = rows["stronger"] + " v " + rows["weaker"]
    figure, axes = page(1, 1, (8, 4.4))
    words = ("Games won by the better player", "", "Share of games")
    lines(axes[0], rows, "pair", "rules", words, share=True, unit="games", level=0.5)
    return figure


def scores(lab: Lab) -> Figure:
    figure, axes = page(1, 2, (11.5, 4.4))
    chances = lab.read("win_chances").query("player == 'card'")
    cells = chances.set_index(["score", "opponent"])
    how = marks.heat_map(axes[0], cells, GRID[1:], GRID[:-1], scale="Games won", share=True)
    note = f"Between card players, {chances['n'].min():,} games a cell; {how}"
    plots.label(axes[0], "The leader's chance", note, "The other score", "The leader's score")
    found = lab.read("knocks_by_score").query("limit == 10")
    rows = pd.DataFrame({part: found[f"knocks_{part}"] for part in ("mean", "low", "high", "n")})
    rows["play"] = found["play"].map(PLAY_NAMES)
    rows["situation"] = found["score"].astype(str) + "–" + found["opponent"].astype(str)
    words = ("The best reply's knocks, at a limit of 10", "Own score first", "Share of rounds")
    lines(axes[1], rows, "play", "situation", words, share=True)
    return figure


def run(lab: Lab) -> None:
    folder = lab.folder / "figures"
    folder.mkdir(exist_ok=True)
    with plots.style():
        for draw in (limits, upcard, knocking, cut_offs, skill, scores):
            plots.save(draw(lab), folder / f"{draw.__name__}.png")
