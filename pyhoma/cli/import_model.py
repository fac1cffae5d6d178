"""`pyhoma import-model`."""

import argparse
from pathlib import Path

from pyhoma.cli import flags, terminal
from pyhoma.files import check_new, write_file
from pyhoma.reading.table import read_table
from pyhoma.scoring.importing import ImportSettings, import_model
from pyhoma.settings import fields_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Example: pyhoma import-model cv.rds --lambda-rule min --out model.json"
    parser.add_argument(
        "source", type=Path, metavar="FILE", help="An .rds or .RData file, or a table."
    )
    for name, field in fields_of(ImportSettings).items():
        flags.add_flag(parser, name, field)
    parser.add_argument(
        "--reference",
        type=Path,
        metavar="TABLE",
        help="A cohort in the model's units, to learn means, SDs and plausible values from.",
    )
    parser.add_argument(
        "--out", type=flags.path, required=True, metavar="FILE", help="A new file for the model."
    )


def run(arguments: argparse.Namespace) -> None:
    check_new(arguments.out)
    given = {n: value for n, value in vars(arguments).items() if n in fields_of(ImportSettings)}
    reference = read_table(arguments.reference) if arguments.reference else None
    model = import_model(arguments.source, reference=reference, **given)
    write_file(arguments.out, model.to_json().encode(), replace=False)
    terminal.say(f"Imported from {model.source}.")
    terminal.show_table(model.terms())
    if not model.design.names:
        terminal.notice("At this penalty every coefficient is zero: all get one score.", "yellow")
    if not model.knows_its_columns:
        terminal.notice(
            "The model has no means or SDs, so it cannot tell values in other units, and will not "
            "score a participant with a missing value. --reference gives it both."
        )
    terminal.notice(f"Model: {arguments.out}")
