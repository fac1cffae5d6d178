"""The command of each study in the list, such as `pyhoma signature`."""

import argparse
import dataclasses
from pathlib import Path

from pyhoma.cli import flags, running
from pyhoma.errors import DataError
from pyhoma.reading.settings import ReadSettings
from pyhoma.settings import fields_of
from pyhoma.studies import StudyKind
from pyhoma.studyfile.plan import Plan, TableFile

# The reading flags that describe one file, and so are not passed on to the external ones.
_OWN = (
    "join",
    "where",
    "sheet",
    "header_row",
    "first_row",
    "layout",
    "samples",
    "recode",
    "strip_id",
)


def add_arguments(parser: argparse.ArgumentParser, kind: StudyKind) -> None:
    parser.epilog = f"Example: pyhoma {kind.command} {kind.example} --out results"
    parser.set_defaults(kind=kind)
    if kind.takes_model:
        parser.add_argument("model", type=flags.path, metavar="MODEL", help="A saved model.")
    flags.add_study(parser, kind.settings)
    if kind.takes_model:
        parser.usage = "%(prog)s MODEL TABLE [--outcome NAME] [options]"
    if kind.takes_external:
        _add_external(parser)
    running.add_output(parser)


def run(arguments: argparse.Namespace) -> None:
    kind, table = arguments.kind, TableFile(arguments.table, flags.reading(arguments))
    settings = flags.study(kind.settings, arguments)
    external = _external(arguments, table) if kind.takes_external else {}
    running.run_and_write(
        Plan(kind.name, settings, table, external, model=vars(arguments).get("model")), arguments
    )


def _add_external(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "external cohorts",
        "Other reading flags hold for these too. Without --external, the flags below pick the "
        "external cohort from TABLE itself.",
    )
    group.add_argument(
        "--external", nargs="+", action="extend", metavar="[NAME=]FILE", help="Their files."
    )
    for name in _OWN:
        description = f"As --{name.replace('_', '-')}, for the external cohorts."
        flags.add_flag(group, f"external_{name}", fields_of(ReadSettings)[name], description)


def _external(arguments: argparse.Namespace, table: TableFile) -> dict[str, TableFile]:
    own = {n: getattr(arguments, f"external_{n}") for n in _OWN if f"external_{n}" in arguments}
    if not arguments.external:
        same_file = dataclasses.replace(table, settings=flags.reading(arguments, **own))
        return {"external": same_file} if own else {}
    defaults = {name: getattr(ReadSettings(), name) for name in _OWN}
    settings = flags.reading(arguments, **defaults | own)
    files = {}
    for word in arguments.external:
        name, path = word.split("=", 1) if "=" in word and not Path(word).exists() else ("", word)
        name = name or (Path(path).name.split(".")[0] if arguments.external[1:] else "external")
        if name in files:
            raise DataError(f"--external: two cohorts are named {name!r}. Write NAME=FILE.")
        files[name] = TableFile(Path(path), settings)
    return files
