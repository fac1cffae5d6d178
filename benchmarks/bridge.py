"""The cost of a small call in a Session, and of a large table beside rpy2's pandas converter."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.measure import Comparison, Measurement, timed
from r_bridge import Session, as_matrix
from r_bridge.runtime import find_r

SHAPE = (100_000, 250)
CALLS = 2000
PEER = """
import sys, time
sys.path.append(sys.argv[1])
import numpy, pandas
from rpy2.robjects import conversion, default_converter, pandas2ri
table = pandas.DataFrame(numpy.random.default_rng(1).normal(size={shape})).add_prefix("m")
with (default_converter + pandas2ri.converter).context():
    start = time.perf_counter()
    conversion.get_conversion().py2rpy(table)
    print(time.perf_counter() - start)
"""


def comparisons() -> Iterator[Comparison | Measurement]:
    peer = _by_rpy2()
    array = np.random.default_rng(1).normal(size=SHAPE)
    table = pd.DataFrame(array).add_prefix("m")
    forms = {"array": array, "data frame": table, "matrix with names": as_matrix(table)}
    with Session() as r:
        small = timed(lambda: [r.call("sum", 1.0, 2.0) for _ in range(CALLS)])
        yield Measurement("A small call in a Session", 1000 * small.seconds / CALLS, "ms", 1)
        for form, value in forms.items():
            ours = timed(lambda value=value: r.call("dim", value))
            work = f"Send a {SHAPE[0]:,} x {SHAPE[1]} {form} to R"
            same = tuple(ours.result) == SHAPE
            yield Comparison(work, "rpy2's pandas2ri", ours.seconds, peer, 2, same, ours.peak_mb)


def _by_rpy2() -> float:
    """Seconds, inside the Python that embeds R, which is lent a pandas for its version."""
    runtime = find_r()
    ask = [runtime.python, "-c", "import platform; print(platform.python_version())"]
    version = subprocess.check_output(ask, text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        options = [
            "--quiet",
            "--target",
            folder,
            "--python-version",
            version,
            "--only-binary=:all:",
        ]
        subprocess.check_call([sys.executable, "-m", "pip", "install", *options, "pandas"])
        command = [runtime.python, "-c", PEER.format(shape=SHAPE), folder]
        return float(subprocess.check_output(command, env=runtime.environment()))
