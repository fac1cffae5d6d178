"""`pyhoma setup`."""

import argparse
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeVar

from pyhoma.cli import terminal
from pyhoma.progress import Advance, track
from r_bridge import RNotFoundError
from r_bridge.prefix import cache_folder
from r_bridge.runtime import install_r

Done = TypeVar("Done")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It goes into your cache folder, or the folder named in PYHOMA_CACHE."


def run(arguments: argparse.Namespace) -> None:
    runtime = install_r(_announced)
    terminal.say(f"R is ready ({runtime.source}): {runtime.rscript}")


def with_r(work: Callable[[], Done]) -> Done:
    """The private R is installed only once `work` has checked its input and missed R."""
    try:
        return work()
    except RNotFoundError:
        install_r(_announced)
        return work()


def _announced(label: str, total: int) -> AbstractContextManager[Advance]:
    terminal.notice(f"Installing a private R in {cache_folder()}, once: about 400 MB to download.")
    return track(label, total)
