"""Command lines run in this process, on a small simulated table."""

import shlex

from pyhoma.cli.main import main

ASSOCIATIONS = "associations t.csv --outcome y --features x* --n-splits 20"
SIGNATURE = (
    "signature t.csv --outcome y --features x* "
    "--n-folds 3 --outer-folds 3 --n-repeats 1 --n-bootstrap 0"
)


def pyhoma(line):
    """The exit status."""
    return main(shlex.split(line))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
