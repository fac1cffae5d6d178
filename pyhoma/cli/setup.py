"""`pyhoma setup`."""

import argparse
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeVar

from pyhoma.cli import terminal
from pyhoma.progress import Advance, track
from r_bridge import RNotFoundError, session
from r_bridge.prefix import cache_folder
from r_bridge.runtime import install_r

Done = TypeVar("Done")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--with",
        dest="packages",
        nargs="+",
        action="extend",
        default=[],
        metavar="PACKAGE",
        help="Further R packages from conda-forge, such as caret, for r_bridge.Session.",
    )
    parser.add_argument(
        "--channel",
        metavar="URL",
        help="A mirror of conda-forge. Default: PYHOMA_CHANNEL, or conda-forge itself.",
    )
    parser.epilog = "It goes into your cache folder, or the folder named in PYHOMA_CACHE."


def run(arguments: argparse.Namespace) -> None:
    runtime = install_r(_announced, arguments.packages, arguments.channel)
    added = f", with {', '.join(arguments.packages)}" if arguments.packages else ""
    terminal.say(f"R is ready ({runtime.source}){added}: {runtime.rscript}")


def with_r(work: Callable[[], Done]) -> Done:
    """The private R is installed only once `work` has checked its input and missed R."""
    try:
        return work()
    except RNotFoundError:
        install_r(_announced)
        session.shut_down()  # any workers are of an R that lacked a package
        return work()


def _announced(label: str, total: int) -> AbstractContextManager[Advance]:
    if label == "Installing R":
        terminal.notice(f"Installing a private R in {cache_folder()}, once: a 400 MB download.")
        if own := shutil.which("Rscript"):
            terminal.notice(f"Your own R ({own}) will not be used: `pyhoma doctor` says why.")
    return track(label, total)
