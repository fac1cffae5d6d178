"""`pyhoma doctor`."""

import argparse
import platform
import sys
from importlib import metadata

from pyhoma.cli import terminal
from r_bridge.prefix import Prefix
from r_bridge.requirements import OLDEST_PACKAGES, unmet
from r_bridge.runtime import diagnose


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 1 if no R is usable."


def run(arguments: argparse.Namespace) -> int:
    version = metadata.version("pyhoma-r")
    terminal.say(f"pyhoma {version} on Python {platform.python_version()} ({sys.executable})")
    *unused, last = diagnose()
    for source in unused:
        terminal.say(f"Not used, {source.source}: {source.problem}", "dim")
    if last.problem or not last.runtime:
        terminal.say(f"No usable R. {last.problem}\n{last.remedy}", "red")
        terminal.say("Net associations, inspect and predict work without it.")
        return 1
    terminal.say(f"In use, {last.source}: {last.runtime.rscript}")
    terminal.say(", ".join(f"{name} {version}" for name, version in last.versions.items()))
    for package in OLDEST_PACKAGES:
        for fault in unmet(last.versions, [package]):
            terminal.say(f"{fault}, so the calls that use it will fail.", "yellow")
    if last.source == "private install" and (added := Prefix().additions):
        terminal.say(f"Added with `pyhoma setup --with`: {', '.join(added)}")
    terminal.say("R starts, and its packages load.", "green")
    return 0
