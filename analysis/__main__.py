"""Plays the study's stages, then draws its figures and writes its paper.

A stage has a part for each player. A stored part is kept while its sizes, and what it gives on
tiny samples, are as they were.
"""

import argparse
import importlib
import sys
import time
import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

import ginsim as gs
from analysis import paper
from analysis.lab import PLAYERS, PLAYING, Lab, Row, as_csv

HOME = Path(__file__).parent
STAGES = (*PLAYING, "figures", "paper")
MOST_SCALE = 10  # `knocking` holds its records in memory, 400 MB of them at a scale of 1


def read_arguments(words: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m analysis", description=__doc__)
    parser.add_argument("stages", nargs="*", help=f"any of {', '.join(STAGES)}; by default, all")
    parser.add_argument("--player", action="append", default=[], help="only this player's parts")
    parser.add_argument("--again", action="store_true", help="play even the parts that are stored")
    parser.add_argument("--quick", action="store_true", help="tiny samples, as a check")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every sample's size")
    parser.add_argument("--out", type=Path, help="a folder to use instead of analysis/")
    parser.add_argument("--threads", type=int, help="by default, one for each core")
    return parser.parse_args(words)


def tables_of(lab: Lab, stage: str, player: str) -> dict[str, list[Row]]:
    tables = defaultdict(list)
    for table, row in importlib.import_module(f"analysis.{stage}").run(lab, player):
        tables[table].append(row)
    return tables


def fingerprint(lab: Lab, stage: str, player: str) -> int:
    """Of a part's sizes, and of what it gives on tiny samples: so of what its code does."""
    probe = Lab(lab.folder, True, lab.threads, lab.scale)
    texts = [as_csv(pd.DataFrame(rows)) for rows in tables_of(probe, stage, player).values()]
    return zlib.crc32(repr((texts, probe.full_sizes)).encode())


def run_part(lab: Lab, stage: str, player: str, again: bool) -> str:
    """Plays a part unless it is stored as it would be played now. Says which."""
    started, ledger = time.process_time(), f"played/{stage}"
    mark = {"quick": lab.quick, "fingerprint": 0 if lab.quick else fingerprint(lab, stage, player)}
    stored = lab.path(ledger).exists() and lab.rows(ledger, player=player, **mark)
    if stored and not (again or lab.quick):
        return "kept"
    for table, rows in tables_of(lab, stage, player).items():
        lab.write(table, player, rows)
    lab.write(ledger, player, [{"rounds": lab.rounds} | mark])
    return f"{lab.rounds:,} rounds, {time.process_time() - started:.0f} s of CPU"


def run_stages(given: argparse.Namespace) -> None:
    for kind, names, known in (("stage", given.stages, STAGES), ("player", given.player, PLAYERS)):
        for name in names:
            if name not in known:
                raise gs.InputError(f"there is no {kind} {name!r}: choose from {', '.join(known)}")
    if not 0 < given.scale <= MOST_SCALE:
        raise gs.InputError(f"--scale must be over 0 and at most {MOST_SCALE}, not {given.scale}")
    folder = given.out or HOME
    if given.quick and folder.resolve() == HOME.resolve():
        raise gs.InputError("--quick would overwrite the full results: add --out FOLDER")
    paper.check_room(folder)
    try:
        (folder / "results").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise gs.InputError(f"cannot write to {folder}: {error.strerror}") from None
    for stage in (each for each in STAGES if each in (given.stages or STAGES)):
        module = importlib.import_module(f"analysis.{stage}")
        if stage not in PLAYING:
            module.run(Lab(folder))
            continue
        for player in (each for each in module.PARTS if each in (given.player or module.PARTS)):
            lab = Lab(folder, given.quick, given.threads, given.scale)
            done = run_part(lab, stage, player, given.again)
            print(f"{stage}, {player}: {done}", file=sys.stderr)
    if given.out is None and "paper" in (given.stages or STAGES):
        paper.fill_readme(Lab(folder), HOME.parent / "README.md")


def main(words: Sequence[str] | None = None) -> int:
    try:
        run_stages(read_arguments(words))
    except gs.InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted. The finished parts are kept: run it again to go on.", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
