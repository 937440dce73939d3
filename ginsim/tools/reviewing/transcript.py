"""Reading a transcript: a game as one of its two players typed it. docs/review.md has the format.

This reads the words alone. Whether the moves can be played is for following.py.
"""

import contextlib
import itertools
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ginsim.inputs import notation, values
from ginsim.inputs.errors import InputError, quoted, unknown
from ginsim.inputs.rules import PRESETS, Rules
from ginsim.tools.reviewing.rounds import MOST_ROUNDS

FORMAT = 1
ME, OPPONENT = 0, 1


def _meanings(**words: str) -> dict[str, str]:
    return {
        word: meaning for meaning, others in words.items() for word in [meaning, *others.split()]
    }


_SUBJECTS = _meanings(me="i you", opp="opponent they them he him she her")
_FACTS = _meanings(game="", round="", score="scores", dealer="", hand="dealt", up="upcard", cut="")
_VERBS = _meanings(
    draw="draws drew",
    take="takes took",
    stock="deck",
    pile="upcard",
    discard="discards discarded throw throws threw drop drops dropped",
    knock="knocks knocked",
    gin="gins",
    biggin="",
    shows="show showed has had hand",
    deals="deal dealt",
    **{"pass": "passes passed"},
)
_USUAL = ["draw", "take", "discard", "pass", "knock", "gin", "shows"]
_ENDINGS = ("knock", "gin", "biggin")
_FILLERS = re.compile("-|x|and|then|the|with|from|away|go|goes|went|is|was")
_REWORDED = {
    r"#.*|//.*|^```.*|^[\s|:*_-]+$": "",  # comments, and lines that only divide
    r'->|[→>?"“”|*•]': " ",  # arrows, and the marks of tables and lists
    r"^\s*(turn\s*)?\d+[.):,;\s]+(?=[a-z]{2}|i\b)": "",  # a line's number
    r"\btheir\b|\b(opp|opponent)['’]s\b": "opp",
    r"^\s*(my\s+(hand|cards)|i\s+was\s+dealt)\b": "hand",
    r"^\s*hand(?=\s+\d+\W*$)": "round",
    r"\bup[\s-]card\b|^\s*face[\s-]up\b": "upcard",
    r"\b(draws?|drew)\s+a\s+card\b": "draw",
    r"\bdiscard\s+pile\b": "pile",
    r"\bbig[\s_-]+gin\b": "biggin",
}
_UNSEEN = str.maketrans("", "", "\ufeff\u200b\x1a")


class Said(NamedTuple):
    """What a line gave, and which line that was."""

    line: int
    words: list[str]


@dataclass
class Turn:
    """A pass, or a draw and a discard, which may be spread over lines."""

    player: int
    line: int
    last_line: int
    verbs: list[str] = field(default_factory=list)
    cards: list[int] = field(default_factory=list)
    names_discard: bool = False  # the last card came after a word such as "discard"

    @property
    def ending(self) -> str:
        return next((verb for verb in reversed(_ENDINGS) if verb in self.verbs), "")

    @property
    def source(self) -> str:
        """Where the card came from, if that is said. One may "draw from the pile"."""
        places = {"pile": "take", "stock": "draw", "take": "take", "draw": "draw"}
        return next((source for word, source in places.items() if word in self.verbs), "")


@dataclass
class TypedRound:
    line: int
    facts: dict[str, Said] = field(default_factory=dict)
    turns: list[Turn] = field(default_factory=list)
    shown: dict[int, Said] = field(default_factory=dict)  # hands at the end, by player


class Slip(InputError):
    """A fault that knows its line."""


@contextlib.contextmanager
def at_line(number: int) -> Iterator[None]:
    try:
        yield
    except Slip:
        raise
    except InputError as error:
        raise Slip(f"line {number}: {error}") from None


def read_transcript(text: str) -> tuple[Rules | None, list[TypedRound]]:
    """The rules, if it gives any, and the rounds."""
    rules, rounds = None, list[TypedRound]()
    for number, line in enumerate(re.split(r"\r*\n|\r", text), 1):
        first, *rest = _words(line) or [""]
        with at_line(number):
            if first == "ginsim":
                _check_version(rest)
            elif first == "rules":
                if rules or any(each.turns for each in rounds):
                    raise InputError("give the rules once, on one line, before the first move")
                rules = check_rules(_read_rules(rest))
            elif first in _SUBJECTS and [_VERBS.get(word) for word in rest] == ["deals"]:
                _add_fact(rounds, "dealer", Said(number, [first]))
            elif first in _FACTS:
                _add_fact(rounds, _FACTS[first], Said(number, rest))
            elif first in _SUBJECTS:
                if not rounds:
                    raise InputError("a move comes before any hand: begin with hand and your cards")
                _add_move(rounds[-1], read_player([first]), Said(number, rest))
            elif first:
                starts = ["me", "opp", *dict.fromkeys(_FACTS.values()), "rules"]
                raise InputError(f"{unknown('first word', first, starts)}, or # for a comment")
    if rounds and not rounds[-1].turns and rounds[-1].facts.keys() <= {"score", "round", "game"}:
        rounds.pop()  # the final score
    return rules, rounds


def _words(line: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", line).translate(_UNSEEN).lower()
    plain = " ".join(plain.split())
    for pattern, word in _REWORDED.items():
        plain = re.sub(pattern, word, plain)
    words = (word.rstrip(".!") for word in re.split(r"[\s,;:=]+", plain))
    return [word for word in words if word and not _FILLERS.fullmatch(word)]


def _check_version(words: list[str]) -> None:
    version = values.as_whole(words[1].removeprefix("v")) if len(words) == 2 else None
    if words[:1] != ["transcript"] or not version or version < 1:
        raise InputError(f"write the version as: ginsim transcript {FORMAT}")
    if version > FORMAT:
        raise InputError(
            f"this transcript is in format {version}, and ginsim reads up to {FORMAT}: upgrade it"
        )


def _read_rules(words: list[str]) -> Rules:
    if words[1:2] in (["gin"], ["rummy"]) and words[0] in PRESETS:  # as in Oklahoma gin
        words = [words[0], *words[2:]]
    preset = words[0] if len(words) % 2 else "gin"
    pairs = words[len(words) % 2 :]
    if not words or len(set(pairs[::2])) < len(pairs) // 2:
        raise InputError("write a preset and each change once, as in: rules oklahoma target=100")
    return Rules.preset(preset, **dict(zip(pairs[::2], pairs[1::2], strict=True)))


def check_rules(rules: Rules) -> Rules:
    if rules.player_count != 2:
        raise InputError(
            f"a transcript is of two players, not {rules.player_count}: leave out players and "
            "table, since each round is between two, or review a history"
        )
    return rules


def read_player(words: list[str]) -> int:
    if len(words) != 1 or words[0] not in _SUBJECTS:
        raise InputError(f"name me or opp here, not {quoted(' '.join(words))}")
    return ME if _SUBJECTS[words[0]] == "me" else OPPONENT


def read_cards(words: list[str]) -> list[int]:
    return notation.card_list(" ".join(words))


def _cards_of_turn(words: list[str]) -> list[int]:
    """A word that is not even part of a card's name is more likely a verb than a card."""
    try:
        return read_cards(words)
    except InputError as error:
        for word in re.findall(r"[a-z]{3,20}", " ".join(words[:20])):
            if word in _SUBJECTS:
                raise InputError("give each player's turn a line of its own") from None
            if repr(word.upper()) in str(error):
                raise InputError(f"{unknown('word', word, _USUAL)}, or # for a comment") from None
        raise


def read_scores(words: list[str], target: int) -> list[int]:
    """Yours first, unless each has a name."""
    parts = [part for word in words for part in re.split(r"(?<=\d)[-–/](?=\d)", word)]
    parts = [part for part in parts if part not in ("to", "–", "/")]
    if len(parts) == 4 and read_player(parts[:1]) != read_player(parts[2:3]):
        parts = parts[1::2] if read_player(parts[:1]) == ME else parts[::-2]
    if len(parts) != 2:
        raise InputError("write two scores, yours first, as in: score 40 25")
    return [values.whole("a score", part, 0, target - 1) for part in parts]


def _add_fact(rounds: list[TypedRound], name: str, said: Said) -> None:
    """The first fact after a move begins a new round."""
    if not rounds or rounds[-1].turns:
        rounds.append(TypedRound(said.line))
    if name == "hand" and len(rounds) > MOST_ROUNDS:
        raise InputError(f"a transcript holds up to {MOST_ROUNDS} rounds: split the file")
    if before := rounds[-1].facts.get(name):
        raise InputError(f"this round has {name} already, on line {before.line}: keep one")
    rounds[-1].facts[name] = said


def _add_move(typed: TypedRound, player: int, said: Said) -> None:
    verb = _VERBS.get(said.words[0]) if said.words else None
    if verb == "shows":
        if player in typed.shown:
            raise InputError(f"that hand is shown already, on line {typed.shown[player].line}")
        typed.shown[player] = Said(said.line, said.words[1:])
        return
    if typed.shown:
        raise InputError("a move comes after the hands are shown: begin a new round with hand")
    last = typed.turns[-1] if typed.turns else None
    if not (last and last.player == player and _goes_on(last, verb)):
        last = Turn(player, said.line, said.line)
        typed.turns.append(last)
    last.last_line = said.line
    for are_verbs, some in itertools.groupby(said.words, _VERBS.__contains__):
        if are_verbs:
            last.verbs += [_VERBS[word] for word in some]
        else:
            last.cards += _cards_of_turn(list(some))
            last.names_discard = bool({"discard", "knock", "gin"} & {*last.verbs})
    _check_turn(last)


def _goes_on(turn: Turn, verb: str | None) -> bool:
    """A line that begins with this verb is the rest of the turn."""
    if turn.ending or "pass" in turn.verbs:
        return False
    return verb in _ENDINGS or (
        verb == "discard" and len(turn.cards) < 2 and not turn.names_discard
    )


def _check_turn(turn: Turn) -> None:
    verbs = turn.verbs
    if "pass" in verbs:
        fits = len(verbs) == 1 and len(turn.cards) <= 1
    else:
        late = [verb in ("discard", *_ENDINGS) for verb in verbs]
        fits = len(turn.cards) <= 2 and late == sorted(late) and not {"shows", "deals"} & {*verbs}
    if not fits or not (verbs or turn.cards):
        raise InputError("write one turn on a line: the card got, then the discard, as in me 3D KH")
