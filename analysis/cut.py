"""Section 1: a cut from a second deck sets the limit, which parts it from the upcard."""

import ginsim as gs
from analysis.lab import ESTIMATE, OKLAHOMA, PLAYERS, Found, Lab

PARTS = PLAYERS
ROUNDS = {"simple": 60e6, "greedy": 20e6, "card": 20e6, "expert": 1.3e6, "master": 1.3e6}
DESIGNS = {"knock_limit": "limit alone", "offered": "card alone"}


def offered(end: gs.End) -> int:
    """The limit that the upcard would have set."""
    value = gs.value(end.upcard)
    return value if value > 1 else 0


def run(lab: Lab, player: str) -> Found:
    how = {"rounds": lab.size(ROUNDS[player], 600), "rules": OKLAHOMA.replace(knock_limit="cut")}
    how |= {"measures": {"offered": offered}, "also_by": list(DESIGNS)}
    run = lab.play(gs.simulate, player, purpose="cut", **how)
    for column, design in DESIGNS.items():
        frame = run.summary(column).query("metric in ('turns', 'gin_rate', 'first_edge')")
        frame = frame.assign(design=design, limit=frame[column])
        for row in frame[["design", "limit", "metric", *ESTIMATE]].to_dict("records"):
            yield "cut", row
