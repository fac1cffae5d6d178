"""`pyhoma doctor`."""

import argparse
import platform
import sys
from importlib import metadata

from pyhoma.cli import terminal
from r_bridge.runtime import diagnose


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 1 if no R is usable."


def run(arguments: argparse.Namespace) -> int:
    version = metadata.version("pyhoma-r")
    terminal.say(f"pyhoma {version} on Python {platform.python_version()} ({sys.executable})")
    *passed_over, last = diagnose()
    for source in passed_over:
        terminal.say(f"Not used, {source.source}: {source.problem}", "dim")
    if last.problem or not last.runtime:
        terminal.say(f"No usable R. {last.problem}\n{last.remedy}", "red")
        terminal.say("Net associations, inspect and predict work without it.")
        return 1
    terminal.say(f"In use, {last.source}: {last.runtime.rscript}")
    terminal.say(", ".join(f"{name} {version}" for name, version in last.versions.items()))
    terminal.say("R starts, and every package loads.", "green")
    return 0
