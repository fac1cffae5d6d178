"""`pyhoma predict`."""

import argparse
from pathlib import Path

import pandas as pd

from pyhoma.cli import flags, terminal
from pyhoma.files import check_new, write_file
from pyhoma.reading.columns import select
from pyhoma.reading.origin import origin_of
from pyhoma.reading.table import read_table
from pyhoma.scoring.model import load_model
from pyhoma.settings import as_dict
from pyhoma.spreadsheet import csv_bytes
from pyhoma.wording import counted, listing

_REASONS_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="A study's model.json.")
    flags.add_table(parser)
    parser.add_argument(
        "--keep", nargs="+", default=[], metavar="COLUMN", help="Columns to copy beside the scores."
    )
    parser.add_argument(
        "--out", type=flags.path, metavar="FILE", help="A new CSV file. Default: standard output."
    )


def run(arguments: argparse.Namespace) -> None:
    if arguments.out:
        check_new(arguments.out)
    model = load_model(arguments.model)
    table = read_table(arguments.table, **as_dict(flags.reading(arguments)))
    scores = model.score_table(table)
    content = csv_bytes(pd.concat([_labels(table, arguments.keep, scores.columns), scores], axis=1))

    if origin := origin_of(table):
        for sentence in (*(omission.sentence() for omission in origin.left_out), *origin.notes):
            terminal.notice(sentence)
    if off_scale := model.off_scale(table)["feature"].tolist():
        terminal.notice(
            f"Warning: far from the training cohort's values: {listing(off_scale)}. "
            "Check the units before you use these scores.",
            "yellow",
        )
    for what, some in scores.groupby(scores["score"].isna().map({True: "score", False: "class"})):
        for reason, count in some["reason"].value_counts().head(_REASONS_SHOWN).items():
            terminal.notice(f"No {what} for {counted(count, 'participant')}: {reason}.", "yellow")
    if "risk" in scores and (count := (scores["risk"].isna() & scores["reason"].isna()).sum()):
        why = "the entry is missing, or the horizon falls outside the times that the model followed"
        terminal.notice(f"No risk for {counted(count, 'participant')}: {why}.", "yellow")
    if arguments.out:
        write_file(arguments.out, content, replace=False)
        terminal.notice(f"Scored {scores['score'].count():,} of {len(scores):,}: {arguments.out}")
    else:
        terminal.emit(content)


def _labels(table: pd.DataFrame, keep: list[str], taken: pd.Index) -> pd.DataFrame:
    """Each row's place in the file, its ID if one was named, and the columns to `keep`."""
    origin = origin_of(table)
    assert origin
    names = select(table, [*filter(None, [origin.id_column]), *keep], role="keep")
    rows = pd.Series(origin.sources[0].rows, index=table.index, name="file_row")
    kept, used = table[list(names)], {"file_row", *taken}
    for name in used.intersection(names):
        new = f"input_{name}"
        while new in kept:
            new = f"input_{new}"
        kept = kept.rename(columns={name: new})
        terminal.notice(f"The table's {name!r} is written as {new!r}.")
    return pd.concat([rows, kept], axis=1)
