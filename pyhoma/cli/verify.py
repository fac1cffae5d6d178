"""`pyhoma verify`."""

import argparse
from pathlib import Path

from pyhoma.cli import terminal
from pyhoma.cli.setup import with_r
from pyhoma.crosscheck.compare import RERUN_TOLERANCE
from pyhoma.crosscheck.verification import Verification
from pyhoma.crosscheck.verify import verify
from pyhoma.output.folder import listed_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="A study's output folder.")


def run(arguments: argparse.Namespace) -> int:
    folder = arguments.folder.expanduser()
    found = with_r(lambda: verify(folder, listed_files(folder)))
    if found.quantities:
        _show(found)
    if failures := found.failures():
        terminal.say("Not verified.", "bold red")
        for sentence in failures:
            terminal.say(sentence, "red")
        if found.only_r_differs():
            terminal.say(
                "Nothing was altered: a rerun in Python gives the same results. R can differ where "
                "a fit has no finite solution, as when covariates alone separate the classes."
            )
        return 1
    terminal.say(
        f"Verified: the input is unchanged, {len(found.in_r())} quantities agree with plain R, "
        "and every table agrees with a rerun in Python.",
        "bold green",
    )
    return 0


def _show(found: Verification) -> None:
    terminal.say(f"Against plain R, with a tolerance of {found.r_tolerance:.0e}", "bold")
    terminal.say("Differences are relative for values above 1, and absolute below.")
    terminal.show_table(found.in_r(), None)
    by_rerun = [f"{table}: {columns}" for table, columns in found.python_only().items()]
    lists = {
        f"Not redone in R, or only in part; checked against a rerun in Python, to "
        f"{RERUN_TOLERANCE:.0e}": by_rerun,
        "Not computed again; unchanged by their checksums": [", ".join(found.by_checksum)],
        "Not checked": found.unchecked,
    }
    for heading, lines in lists.items():
        if any(lines):
            terminal.say(heading, "bold")
            for line in lines:
                terminal.say(f"  {line}")
            terminal.say()
