"""The rate of a sweep of 100 cells of 100,000 rounds, against one run of 10 million.

The cells vary bonuses that the strategies ignore, so both play rounds of the same length. Whole
calls are timed, with setting up the cells and building the frame, in turn, and the median ratio
is reported. The target is 0.9.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import ginsim as gs

STRATEGIES = ["greedy", "simple"]
VARY = {"gin_bonus": range(20, 30), "undercut_bonus": range(20, 30)}
CELLS = 100
TARGET = 0.9


def seconds(work: Callable[..., Any], **options: Any) -> float:
    started = time.perf_counter()
    work(STRATEGIES, seed=1, progress=False, **options)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small run, to see that it works")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    rounds, repeats, threads = *((2000, 1) if options.quick else (100_000, 5)), options.threads
    seconds(gs.sweep, vary={"gin_bonus": [20, 21]}, rounds=100)  # compiles
    ratios = []
    for _ in range(repeats):
        whole = seconds(gs.simulate, rounds=CELLS * rounds, keep=False, threads=threads)
        swept = seconds(gs.sweep, vary=VARY, rounds=rounds, threads=threads)
        ratios.append(whole / swept)
        total = CELLS * rounds
        print(f"one run {total / whole:,.0f} rounds a second, sweep {total / swept:,.0f}")
    print(
        f"{CELLS} cells of {rounds:,} rounds run at {statistics.median(ratios):.2f} of one run's "
        f"rate ({min(ratios):.2f} to {max(ratios):.2f} over {repeats}; full-size target {TARGET})"
    )


if __name__ == "__main__":
    main()
