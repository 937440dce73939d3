"""Plays as greedy does, but waits for a low hand before knocking early."""

import ginsim as gs


def knock(view: gs.View, patience: int = 6) -> bool:
    return view.deadwood <= 3 or view.turn >= patience


patient = gs.Strategy("patient", base="greedy", knock=knock)
