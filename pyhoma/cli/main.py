"""The `pyhoma` command: pick the subcommand, and turn failures into one clear message."""

import argparse
import difflib
import importlib
import re
import sys
import warnings
from collections.abc import Mapping, Sequence
from importlib import metadata

from pyhoma.cli import terminal
from pyhoma.errors import DataError
from pyhoma.studies import KINDS
from r_bridge import RError, RNotFoundError

_STUDIES = {kind.command: kind for kind in KINDS.values()}
# Each other is a module here with `add_arguments` and `run`. Only the chosen one is imported.
COMMANDS = {
    "demo": "Run the studies on a simulated cohort.",
    "inspect": "Show what is read from a table, and a starter study file.",
    **{command: kind.purpose for command, kind in _STUDIES.items()},
    "run": "Run a study file.",
    "predict": "Score new people with a saved model. Needs no R.",
    "import-model": "Make a saved model from one of R's, or from a table of coefficients.",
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
            arguments = _parse(argv or ["--help"])
            return arguments.run(arguments) or 0
    except (DataError, RError, RNotFoundError, OSError) as error:
        named = (
            isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}."
        )
        terminal.notice(f"Error: {named or error}", style="red")
        return EXIT_BAD_INPUT
    except KeyboardInterrupt:
        terminal.notice("Stopped.")
        return EXIT_INTERRUPTED


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    """A flag may keep its keyword's underscores, and an unknown one gets the nearest."""
    argv = [re.sub(r"^--[\w-]+", lambda flag: flag[0].replace("_", "-"), word) for word in argv]
    parser, commands = _parsers(argv[0])
    arguments, unknown = parser.parse_known_args(argv)
    if unknown:
        command = commands.get(argv[0], parser)
        flags = re.findall(r"--[\w-]+", command.format_help())
        near = difflib.get_close_matches(unknown[0].partition("=")[0], flags, n=1, cutoff=0.7)
        hint = f"Did you mean {near[0]}?" if near else f"See {command.prog} --help."
        command.error(f"unrecognized arguments: {' '.join(unknown)}. {hint}")
    return arguments


def _parsers(chosen: str) -> tuple[argparse.ArgumentParser, Mapping[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(
        prog="pyhoma",
        description="Metabolites and insulin resistance, with R's numbers from R's seed.",
    )
    parser.add_argument("--version", action="version", version=metadata.version("pyhoma-r"))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if name == chosen:
            kind = [_STUDIES[name]] if name in _STUDIES else []
            module = importlib.import_module(
                f"pyhoma.cli.{'study' if kind else name.replace('-', '_')}"
            )
            module.add_arguments(command, *kind)
            command.set_defaults(run=module.run)
    return parser, commands.choices
