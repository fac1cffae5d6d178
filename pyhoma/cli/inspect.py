"""`pyhoma inspect`."""

import argparse
from pathlib import Path

from pyhoma.cli import flags, terminal
from pyhoma.explore.inspection import Inspection, inspect_table
from pyhoma.files import check_new, write_file
from pyhoma.spreadsheet import csv_bytes
from pyhoma.studyfile.plan import TableFile
from pyhoma.studyfile.toml import format_starter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_table(parser)
    parser.add_argument("--all", action="store_true", help="List every column, however many.")
    parser.add_argument(
        "--out",
        type=flags.path,
        metavar="FILE",
        help="Save the starter study file, under a new name.",
    )
    parser.add_argument(
        "--quality",
        type=flags.path,
        metavar="FILE",
        help="Save each feature's share missing and below the limit, and its CV in QC, as CSV.",
    )


def run(arguments: argparse.Namespace) -> None:
    for path in filter(None, (arguments.out, arguments.quality)):
        check_new(path)
    file = TableFile(arguments.table, flags.reading(arguments))
    found = inspect_table(file.read())
    terminal.show(found, whole=arguments.all)
    if arguments.quality:
        write_file(arguments.quality, csv_bytes(found.quality), replace=False)
        terminal.notice(f"Quality control: {arguments.quality}")
    starter = _starter(found, file, arguments.out.parent if arguments.out else Path())
    if arguments.out:
        write_file(arguments.out, starter.encode(), replace=False)
        terminal.notice(f"Starter study file: {arguments.out}")
    else:
        terminal.say(starter, wrap=False)


def _starter(found: Inspection, file: TableFile, folder: Path) -> str:
    settings = {"outcome": found.outcome or "", "features": found.features}
    is_text = ((found.columns["column"] == found.outcome) & (found.columns["type"] == "text")).any()
    if is_text:
        return format_starter("signature", file, settings | {"positive": ""}, folder)
    return format_starter("associations", file, settings, folder)
