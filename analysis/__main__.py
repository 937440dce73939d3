"""Plays the study's stages, then draws its figures and writes its paper."""

import argparse
import importlib
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import ginsim as gs
from analysis import paper
from analysis.lab import PLAYING, Lab

HOME = Path(__file__).parent
STAGES = (*PLAYING, "figures", "paper")


def read_arguments(words: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m analysis", description=__doc__)
    parser.add_argument("stages", nargs="*", help=f"any of {', '.join(STAGES)}; by default, all")
    parser.add_argument("--quick", action="store_true", help="tiny samples, as a check")
    parser.add_argument("--out", type=Path, help="a folder to use instead of analysis/")
    parser.add_argument("--threads", type=int, help="by default, one for each core")
    return parser.parse_args(words)


def run_stages(given: argparse.Namespace) -> None:
    for stage in given.stages:
        if stage not in STAGES:
            raise gs.InputError(f"there is no stage {stage!r}: choose from {', '.join(STAGES)}")
    folder = given.out or HOME
    if given.quick and folder.resolve() == HOME.resolve():
        raise gs.InputError("--quick would overwrite the full results: add --out FOLDER")
    paper.check_room(folder)
    try:
        (folder / "results").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise gs.InputError(f"cannot write to {folder}: {error.strerror}") from None
    for stage in (each for each in STAGES if each in (given.stages or STAGES)):
        lab, started = Lab(folder, given.quick, given.threads), time.process_time()
        importlib.import_module(f"analysis.{stage}").run(lab)
        if stage in PLAYING:
            lab.write(f"played/{stage}", [{"rounds": lab.rounds, "quick": lab.quick}])
        if stage == "paper" and given.out is None:
            paper.fill_readme(lab, HOME.parent / "README.md")
        seconds = time.process_time() - started
        print(f"{stage}: {lab.rounds:,} rounds, {seconds:.0f} s of CPU", file=sys.stderr)


def main(words: Sequence[str] | None = None) -> int:
    try:
        run_stages(read_arguments(words))
    except gs.InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted. The finished stages are kept: name the rest to go on.", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
