"""The `pyhoma` command: pick the subcommand, and turn failures into one clear message."""

import argparse
import importlib
import sys
import warnings
from collections.abc import Sequence
from importlib import metadata

from pyhoma.cli import terminal
from pyhoma.errors import DataError
from r_bridge import RError, RNotFoundError

# Each is a module here with `add_arguments` and `run`. Only the chosen one is imported.
COMMANDS = {
    "demo": "Run both studies on a simulated cohort.",
    "inspect": "Show what is read from a table, and a starter study file.",
    "associations": "Net associations of an outcome with features, adjusted for covariates.",
    "signature": "Build and validate a metabolite signature.",
    "run": "Run a study file.",
    "predict": "Score new people with a saved model. Needs no R.",
    "verify": "Redo a study in plain R, and compare.",
    "reproduce": "Rebuild the published tables and figures.",
    "setup": "Install a private R, unless one is ready.",
    "doctor": "Say which R is used, and what is wrong.",
}
EXIT_BAD_INPUT = 2  # as argparse; 1 is a check that failed
EXIT_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    argv = sys.argv[1:] if argv is None else argv
    try:
        with warnings.catch_warnings(), terminal.progress_bars():
            warnings.showwarning = lambda message, *_: terminal.notice(f"Warning: {message}")
            arguments = _parser(argv[0] if argv else "").parse_args(argv)
            return arguments.run(arguments) or 0
    except (DataError, RError, RNotFoundError, OSError) as error:
        terminal.notice(f"Error: {error}", style="red")
        return EXIT_BAD_INPUT
    except KeyboardInterrupt:
        terminal.notice("Stopped.")
        return EXIT_INTERRUPTED


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pyhoma",
        description="Metabolites and insulin resistance, with R's numbers from R's seed.",
    )
    parser.add_argument("--version", action="version", version=metadata.version("pyhoma-r"))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if name == chosen:
            module = importlib.import_module(f"pyhoma.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
