"""Choosing among moves by playing each out in the same guessed worlds."""

import math

import numpy as np

from ginsim.core.cards import count
from ginsim.core.compiler.jit import allocating, kernel
from ginsim.core.rng import branch, random_below
from ginsim.engine.state import MAX_PLAYERS, Array
from ginsim.engine.table import copy_table, size_of, table_at
from ginsim.engine.view import View
from ginsim.engine.view_type import seat_of, table_of
from ginsim.strategies.judgement import moves
from ginsim.strategies.judgement.network import blank_row
from ginsim.strategies.lookahead import rollouts
from ginsim.strategies.lookahead.memo import ENTRY
from ginsim.strategies.lookahead.rollouts import Judge
from ginsim.strategies.lookahead.worlds import guess_hands, set_world

_PARTICLES_A_WORLD = 8
_WORLDS_A_LAP = 16
_ANSWERS_A_WORLD, _MOST_ANSWERS = 16, 512  # in a memo, which should fit the CPU's cache
_TYPICAL_VARIANCE = 150.0  # of the difference between two moves in one world, in points
_SURE = 1.4  # standard deviations behind at which a move is dropped


@allocating
def _spare_tables(view: View) -> Array:
    """Room for a world, and a copy of the table to play it out on.

    A record does not keep its array alive, so callers index this anew in each pass of a loop.
    """
    room = np.empty((2, size_of(table_of(view)) // 8), np.int64)
    copy_table(table_of(view), table_at(room[1].ctypes.data))
    return room


@allocating
def _new_memo(worlds: int) -> Array:
    return np.zeros(min(_ANSWERS_A_WORLD * (1 + worlds), _MOST_ANSWERS), ENTRY)


@allocating
def race(
    view: View,
    options: Array,
    priors: Array,
    judge: Judge,
    effort: int,
    doubt: float,
    careful_share: float,
) -> int:
    """The best of the options, for the chance of winning the game.

    `priors` are the networks' values, taken to be off by about `doubt` points. Play-outs are
    added to that evidence until one option leads clearly, or `effort` worlds are used.
    """
    running = priors >= priors.max() - 1.5 * _SURE * doubt
    leader = int(priors.argmax())
    if running.sum() == 1 or effort < 1 or not doubt > 0:
        return options[leader]
    key, me = view.randint(1 << 62), seat_of(view).player
    particles = guess_hands(view, _PARTICLES_A_WORLD * effort, careful_share, key)
    room, manners = _spare_tables(view), np.empty(MAX_PLAYERS, rollouts.MANNER)
    scale = rollouts.chance_a_point(table_of(view), me)
    results, memo = np.zeros((len(options), effort)), _new_memo(effort)
    for played in range(1, effort + 1):
        key = branch(key, -1 - played)
        world, spare = table_at(room[0].ctypes.data), table_at(room[1].ctypes.data)
        set_world(view, particles[random_below(key, len(particles))], judge, key, world, manners)
        for option in range(len(options)):
            if running[option]:
                rollouts.play_out(world, spare, manners, memo, options[option], rollouts.UNORDERED)
                results[option, played - 1] = rollouts.chance_after(spare, me) / scale
        if played % _WORLDS_A_LAP == 0 or played == effort:
            leader = _judge_lap(results, played, priors, doubt, running, leader)
            if running.sum() == 1:
                break
    return options[leader]


@kernel
def _judge_lap(
    results: Array, played: int, priors: Array, doubt: float, running: Array, leader: int
) -> int:
    """Drops the options that are clearly behind the leader, and returns the new leader."""
    best, best_lead = leader, 0.0
    for option in range(len(priors)):
        if option == leader or not running[option]:
            continue
        total, squares = 0.0, _WORLDS_A_LAP * _TYPICAL_VARIANCE
        for world in range(played):
            difference = results[option, world] - results[leader, world]
            total += difference
            squares += difference * difference
        variance = squares / (played + _WORLDS_A_LAP)
        precision = 1 / doubt**2 + played / variance
        lead = ((priors[option] - priors[leader]) / doubt**2 + total / variance) / precision
        running[option] = lead * math.sqrt(precision) > -_SURE
        if lead > best_lead:
            best, best_lead = option, lead
    return best


@allocating
def discard_options(view: View, judge: Judge) -> tuple[Array, Array]:
    """The plausible discards, and the networks' values of them."""
    cards = moves.plausible_discards(view)
    options, priors = np.empty(count(cards), np.int64), np.empty(count(cards))
    worths = blank_row()
    moves.weigh_discards(view, cards, judge.weights, blank_row(), worths)
    for place in range(len(options)):
        options[place], priors[place] = cards & -cards, worths[place]
        cards &= cards - 1
    return options, priors


@allocating
def yes_or_no(worth: float) -> tuple[Array, Array]:
    return np.array([0, 1]), np.array([0.0, worth])


@allocating
def mean_points(view: View, options: Array, judge: Judge, worlds: int, key: int) -> Array:
    """Each option's mean points, over worlds from one run of the filter.

    An option is a row: the move, and the order about knocking.
    """
    me = seat_of(view).player
    particles = guess_hands(view, 4 * _PARTICLES_A_WORLD * worlds, 0.5, key)
    room, manners = _spare_tables(view), np.empty(MAX_PLAYERS, rollouts.MANNER)
    points, memo = np.zeros(len(options)), _new_memo(worlds)
    for played in range(worlds):
        key = branch(key, -1 - played)
        world, spare = table_at(room[0].ctypes.data), table_at(room[1].ctypes.data)
        set_world(view, particles[random_below(key, len(particles))], judge, key, world, manners)
        for option in range(len(options)):
            rollouts.play_out(world, spare, manners, memo, options[option, 0], options[option, 1])
            points[option] += rollouts.points_for(spare, me) / worlds
    return points
