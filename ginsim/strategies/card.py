"""Plays as `greedy` does, and knocks by the Oklahoma study's card: freely early, then only for gin.

It rolls a die in secret each round. `table[side, limit, face]` is the last of its own turns, from
1, on which it knocks without gin. Side 0 made the round's first discard. Where the pile is
reshuffled no wall ends a long wait, so after `patience` turns any knock will do. The card was
found for two players under `oklahoma`, in analysis/README.md.
"""

import numpy as np

import ginsim as gs

# A line for each limit: the opener's six faces, then the follower's.
TABLE = np.array(
    [
        [[0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0]],  # gin only
        [[2, 2, 2, 2, 2, 2], [0, 0, 0, 0, 0, 0]],
        [[2, 2, 2, 2, 2, 2], [0, 0, 0, 0, 0, 0]],
        [[2, 2, 2, 2, 2, 2], [2, 2, 2, 2, 2, 2]],
        [[3, 3, 3, 3, 3, 4], [3, 3, 4, 4, 4, 4]],
        [[3, 4, 4, 4, 6, 6], [4, 5, 5, 5, 5, 6]],
        [[4, 4, 6, 7, 7, 7], [5, 6, 7, 7, 7, 7]],
        [[5, 6, 7, 7, 7, 9], [4, 6, 7, 7, 7, 7]],
        [[5, 6, 7, 7, 7, 9], [3, 6, 7, 7, 7, 7]],
        [[5, 5, 7, 7, 7, 7], [4, 4, 7, 7, 7, 7]],
        [[5, 5, 7, 7, 7, 7], [3, 6, 7, 7, 7, 7]],  # a limit of 10
    ],
    np.int64,
).swapaxes(0, 1)
DIE = 63  # the slot of memory for the roll, clear of those that a base strategy is likely to use


def knock(view: gs.View, table: np.ndarray = TABLE, patience: int = 20) -> bool:
    if view.deadwood == 0 or (view.wall < 0 and view.turn >= patience):
        return True
    memory = view.memory
    if memory[DIE] == 0:
        memory[DIE] = 1 + view.randint(table.shape[2])
    side = 1 if len(view.discards) % (view.opponents + 1) else 0
    return view.turn < table[side, view.knock_limit, memory[DIE] - 1]


strategy = gs.Strategy("card", knock=knock, description=__doc__)
