"""`pyhoma setup`."""

import argparse
from contextlib import AbstractContextManager

from pyhoma.cli import terminal
from pyhoma.progress import Advance, track
from r_bridge import RNotFoundError
from r_bridge.prefix import cache_folder
from r_bridge.runtime import find_r, install_r


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It goes into your cache folder, or the folder named in PYHOMA_CACHE."


def run(arguments: argparse.Namespace) -> None:
    runtime = install_r(_announced)
    terminal.say(f"R is ready ({runtime.source}): {runtime.rscript}")


def ensure_r() -> None:
    """Install the private R, if no R is ready."""
    try:
        find_r()
    except RNotFoundError:
        install_r(_announced)


def _announced(label: str, total: int) -> AbstractContextManager[Advance]:
    terminal.notice(f"Installing a private R in {cache_folder()}, once: about 400 MB to download.")
    return track(label, total)
