"""Checking a history's lines against the rules, since anyone can edit the file."""

from collections.abc import Sequence
from typing import Any

from ginsim.core.masks import DECK
from ginsim.inputs import notation
from ginsim.inputs.errors import InputError, quoted
from ginsim.inputs.notation import hand_text
from ginsim.inputs.position import Position
from ginsim.inputs.rules import Rules
from ginsim.sense.arranging import arrange, settle
from ginsim.storage.history import Line
from ginsim.tools.narration import knock_limit


def check_round(line: Line, rules: Rules, start: Position | None) -> None:
    """Follows the moves, and scores the end again. `start` is where the round began."""
    played = _Round(line, rules, start)
    moves = [(player, action, notation.hand(named)) for player, action, *named in line["moves"]]
    for number, move in enumerate(moves, 1):
        try:
            played.move(*move)
        except InputError as error:
            raise InputError(f"at move {number}, player {quoted(move[0])} {error}") from None
    if played.ending is None:
        raise InputError("its moves stop before the round is over")
    _require_same(line, played.result(), "the moves give")
    for player, hand in played.hands.items():
        melds = [arrange(meld) for meld in line["melds"][player]]
        shown = notation.hand(line["melds"][player])
        kept = hand ^ notation.hand(line["layoffs"][player])
        loose = sum(arrange(card).deadwood for card in notation.card_list(kept & ~shown))
        if shown & ~kept or any(m.deadwood for m in melds) or loose != line["deadwood"][player]:
            raise InputError(
                f"its melds for player {player} are {quoted(line['melds'][player])}, but the "
                f"moves give {arrange(kept)}"
            )


def _require_same(line: Line, right: Line, source: str) -> None:
    for key, value in right.items():
        said = line[key]
        if key == "layoffs":
            said = [None if each is None else hand_text(notation.hand(each)) for each in said]
        if said != value:
            raise InputError(f"it has {key} {quoted(line[key])}, but {source} {quoted(value)}")


class _Round:
    """The cards, as the moves so far have left them."""

    def __init__(self, line: Line, rules: Rules, start: Position | None) -> None:
        self.rules, self.from_start = rules, start is not None
        self.order: list[int] = line["order"]
        _check_seats(self.order, line["dealer"], rules)
        self.hands = {player: notation.hand(line["hands"][player]) for player in self.order}
        for player, hand in self.hands.items():
            if (size := hand.bit_count()) != rules.cards_in_hand:
                raise InputError(f"player {player} has {size} cards, not {rules.cards_in_hand}")
        self.upcard = hand_text(notation.card(line["upcard"], "the upcard"))
        self.pile, self.turns = notation.card_list(self.upcard), 0
        self.mover, self.offering = self.order[0], rules.first_offer
        if start is not None:
            self.pile, upcard, discards = start.past()
            _require_same(line, {"upcard": hand_text(upcard)}, "the starting position has")
            self.turns, self.offering = len(discards), False
            self.mover = next((move[0] for move in line["moves"] if move[1] != "pass"), self.mover)
        self.stock = DECK ^ notation.together([*self.hands.values(), *self.pile])
        self.drawn = self.barred = self.passes = 0
        self.ending: str | None = None

    def move(self, player: int, action: str, card: int) -> None:
        if self.ending:
            raise InputError("moves after the round is over")
        if action == "pass" and self.from_start and not self.turns:
            return  # a position may begin partway through the first offer
        if player != self.mover:
            raise InputError(f"moves in the turn of player {self.mover}")
        if action == "pass":
            if not self.offering:
                raise InputError("passes when the upcard is not on first offer")
            self.passes += 1
            self.offering = self.passes < len(self.order)
            self._next_player()
        elif action in ("take", "draw"):
            self._draw(notation.card(card), action == "take")
        elif action in ("discard", "knock"):
            self._discard(card, action == "knock")
        else:
            raise InputError(f"makes the move {quoted(action)}, and there is none such")

    def _next_player(self) -> None:
        self.mover = self.order[(self.order.index(self.mover) + 1) % len(self.order)]

    def _draw(self, card: int, takes: bool) -> None:
        text = hand_text(card)
        if self.drawn:
            raise InputError("draws twice")
        if takes and self.passes == len(self.order):
            raise InputError(f"takes {text} after everyone has passed it")
        if takes and card != self.pile[-1]:
            raise InputError(f"takes {text}, but {hand_text(self.pile[-1])} is on top of the pile")
        if not takes and self.offering:
            raise InputError("draws during the first offer")
        if not takes and not card & self.stock:
            raise InputError(f"draws {text}, which is not in the stock")
        if takes:
            self.pile.pop()
        self.stock &= ~card
        self.hands[self.mover] |= card
        self.drawn, self.barred = card, card if takes and not self.rules.rediscard else 0
        self.offering, self.passes = False, 0

    def _discard(self, card: int, knocks: bool) -> None:
        rules, text = self.rules, hand_text(card)
        if not self.drawn:
            raise InputError("discards without drawing")
        if card.bit_count() != 1 and (card or not knocks):
            raise InputError("does not discard exactly one card")
        if card & ~self.hands[self.mover]:
            raise InputError(f"discards {text} without holding it")
        if card & self.barred:
            raise InputError(f"discards {text} straight after taking it, which the rules forbid")
        self.hands[self.mover] ^= card
        self.pile.append(card)
        self.drawn, self.turns = 0, self.turns + 1
        if knocks:
            deadwood = arrange(self.hands[self.mover]).deadwood
            if not card and (deadwood or rules.big_gin_bonus == "off"):
                raise InputError("knocks without a discard, and has no big gin")
            if deadwood > (limit := knock_limit(rules, self.upcard)):
                raise InputError(f"knocks with deadwood {deadwood}, over the limit of {limit}")
            self.ending = "knock"
            return
        if rules.stock_end == "dead" and self.stock.bit_count() <= rules.wall:
            self.ending = "dead"
        elif self.turns >= rules.max_turns:
            self.ending = "stalled"
        elif not self.stock:
            self.stock, self.pile = sum(self.pile[:-1]), self.pile[-1:]
        self._next_player()

    def result(self) -> Line:
        """What the line should say of the end."""
        first = self.order.index(self.mover)
        order = self.order[first:] + self.order[:first]
        hands = [self.hands[player] for player in order]

        def by_player(values: Sequence[Any]) -> list[Any]:
            return list(map(dict(zip(order, values, strict=True)).get, range(players)))

        players = self.rules.player_count
        if self.ending != "knock":
            return {
                "deadwood": by_player([arrange(hand).deadwood for hand in hands]),
                "layoffs": by_player([""] * len(order)),
                "outcome": self.ending,
                "knocker": None,
                "winner": None,
                "points": by_player([0] * len(order)),
            }
        end = settle(hands, self.rules, self.upcard)
        return {
            "knocker": self.mover,
            "deadwood": by_player(end.deadwood),
            "layoffs": by_player([hand_text(each) for each in end.layoffs]),
            "outcome": end.outcome,
            "winner": order[end.winner],
            "points": by_player([end.points * (at == end.winner) for at in range(len(order))]),
        }


def _check_seats(order: list[int], dealer: int, rules: Rules) -> None:
    players = rules.player_count
    possible = [[(dealer + 1 + place) % players for place in range(rules.players_in_round)]]
    if rules.seating == "partners":
        possible = [[(dealer + step) % players, dealer] for step in (1, 3)]
    if order not in possible:
        raise InputError(f"it has order {quoted(order)}, but player {quoted(dealer)} deals")


def check_game(line: Line, rounds: Sequence[Line], rules: Rules, header: Line) -> None:
    """Adds up all the rounds of a game again."""
    players, partners = rules.player_count, rules.seating == "partners"
    begun = header.get("scores") or [0] * players
    shift = line["game"] % 2 if header.get("mirrored") else 0  # a score goes with its seat
    scores = [begun[(player - shift) % players] for player in range(players)]
    boxes, sides = [0] * players, [player % 2 if partners else player for player in range(players)]
    for first in range(0, len(rounds), 1 + partners):
        deal = rounds[first : first + 1 + partners]
        won = [0] * players
        for table in deal:
            if table["winner"] is not None:
                won[sides[table["winner"]]] += table["points"][table["winner"]]
        side, points = deal[0]["winner"], sum(won)
        if partners:
            side, points = None if won[0] == won[1] else int(won[0] < won[1]), abs(won[0] - won[1])
        for player in range(players):
            if sides[player] == side:
                scores[player] += points
                boxes[player] += 1
    winner = next((player for player in range(players) if scores[player] >= rules.target), None)
    others = [player for player in range(players) if sides[player] != winner]
    shutout = not any(scores[player] or boxes[player] for player in others)
    prize = rules.game_bonus + shutout * rules.shutout_bonus
    totals = [
        scores[player] + boxes[player] * rules.box_bonus + prize * (player not in others)
        for player in range(players)
    ]
    right = {"game": rounds[-1]["game"], "scores": scores, "winner": winner, "totals": totals}
    try:
        _require_same(line, right, "its rounds give")
    except InputError as error:
        raise InputError(f"the game that it ends does not add up: {error}") from None
