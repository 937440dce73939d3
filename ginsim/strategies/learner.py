"""Learns during a game how low the opponent's hands run, and knocks to suit.

It begins by knocking at `start`. It asks `step` points less after each of its knocks that met a
hand within the knock limit, and allows `step` more after an opponent has won by knocking first.
"""

import ginsim as gs


def observe(view: gs.View, end: gs.SeenEnd, start: int = 5, step: int = 2) -> None:
    shift = view.game_memory[0]
    if end.knocker == end.player:
        for player in range(end.players):
            if player != end.player and 0 <= end.deadwood(player) <= end.knock_limit:
                shift -= step
    elif end.outcome == "knock":
        shift += step
    view.game_memory[0] = min(max(start + shift, 0), 10) - start


def knock(view: gs.View, start: int = 5) -> bool:
    return view.deadwood <= start + view.game_memory[0]


strategy = gs.Strategy("learner", knock=knock, observe=observe, description=__doc__)
