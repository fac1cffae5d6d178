"""`pyhoma reproduce`."""

import argparse

from pyhoma.cli import flags, terminal
from pyhoma.crosscheck.publications import source
from pyhoma.crosscheck.publications.result import Reproduction, for_reading
from pyhoma.output.folder import check_folder, write_folder
from pyhoma.output.reproduction import reproduction_files
from pyhoma.output.write import REPORT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        type=flags.path,
        metavar="FILE",
        help="The authors' HOMA_IR.rda. Default: download it from their GitHub repository, once.",
    )
    parser.add_argument(
        "--out",
        type=flags.path,
        metavar="DIR",
        help="The folder for the report, tables and figures.",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.out:
        check_folder(arguments.out, [REPORT])
    if not arguments.data and not source.cached_file().exists():
        terminal.notice(f"Downloading {source.URL}")
    result = Reproduction.rebuild(source.read_authors_table(arguments.data or source.download()))

    for publication, comparisons in result.comparisons.items():
        for place, rows in for_reading(comparisons).groupby("place", sort=False):
            terminal.say(f"{publication}: {place}", "bold")
            terminal.show_table(rows.drop(columns="place"), None)
    for sentence in result.findings():
        terminal.say(sentence)
    if arguments.out:
        write_folder(arguments.out, reproduction_files(result))
        terminal.notice(f"Report: {arguments.out / REPORT}")
    else:
        terminal.notice("For the rebuilt tables and figures, add --out DIR.")
    return 1 if result.unexplained else 0
