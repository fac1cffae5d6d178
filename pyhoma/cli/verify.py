"""`pyhoma verify`."""

import argparse

from pyhoma.cli import flags, terminal
from pyhoma.cli.setup import with_r
from pyhoma.crosscheck.compare import RERUN_TOLERANCE
from pyhoma.crosscheck.verification import Verification
from pyhoma.crosscheck.verify import verify
from pyhoma.output.folder import listed_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=flags.path, metavar="DIR", help="A study's output folder.")


def run(arguments: argparse.Namespace) -> int:
    folder = arguments.folder.parent if arguments.folder.is_file() else arguments.folder
    found = with_r(lambda: verify(folder, listed_files(folder)))
    if found.quantities:
        _show(found)
    if failures := found.failures():
        terminal.say("Not verified.", "bold red")
        for sentence in failures:
            terminal.say(sentence, "red")
        if found.only_r_differs():
            terminal.say("Nothing was altered: a rerun in Python gives the same results.")
        return 1
    agree = (found.in_r()["verdict"] == "agrees").sum()
    if found.revised():
        terminal.say(
            f"Verified in part: the input and the results are unchanged, and {agree} quantities "
            "agree with plain R. pyhoma 0.1 wrote this folder, and this release computes some "
            "columns differently (listed above). `pyhoma run` gives today's results.",
            "bold yellow",
        )
        return 0
    terminal.say(
        f"Verified: the input is unchanged, {agree} quantities agree with plain R, "
        "and every table agrees with a rerun in Python.",
        "bold green",
    )
    return 0


def _show(found: Verification) -> None:
    terminal.say(f"Against plain R, with a tolerance of {found.r_tolerance:.0e}", "bold")
    terminal.say("Differences are relative for values above 1, and absolute below.")
    terminal.show_table(found.in_r(), None)
    separated, revised, by_rerun = (
        [f"{table}: {columns}" for table, columns in some.items()]
        for some in (found.not_comparable(), found.revised(), found.python_only())
    )
    lists = {
        "Unpenalised columns separate the classes in a fit, so it has no finite solution and R "
        "stops elsewhere; checked against a rerun in Python alone": separated,
        f"Not redone in R, or only in part; checked against a rerun in Python, to "
        f"{RERUN_TOLERANCE:.0e}": by_rerun,
        "Not computed again; unchanged by their checksums": [", ".join(found.by_checksum)],
        "As pyhoma 0.1 wrote them, by their checksums; this release gives other values": revised,
        "What has changed since 0.1": found.changes,
        "Not checked": found.unchecked,
    }
    for heading, lines in lists.items():
        if any(lines):
            terminal.say(heading, "bold")
            for line in lines:
                terminal.say(f"  {line}")
            terminal.say()
