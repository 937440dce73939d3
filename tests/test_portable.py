"""The kernels without this CPU's special instructions play the very same rounds."""

import os
import subprocess
import sys

import pandas as pd

import ginsim as gs

SCRIPT = """
import sys
import ginsim as gs
gs.simulate("simple", "eaai", rounds=20_000, seed=1).rounds.to_pickle(sys.argv[1])
"""


def test_a_generic_cpu_gives_the_same_rounds(tmp_path):
    path = tmp_path / "rounds.pickle"
    generic = {**os.environ, "NUMBA_CPU_NAME": "generic"}
    subprocess.run([sys.executable, "-c", SCRIPT, path], env=generic, check=True)
    native = gs.simulate("simple", "eaai", rounds=20_000, seed=1).rounds
    pd.testing.assert_frame_equal(pd.read_pickle(path), native)
