"""What the commands that run a study share: where it runs, and where it is written."""

import argparse
import contextlib
import logging
from collections.abc import Iterator

from pyhoma.cli import flags, terminal
from pyhoma.cli.setup import with_r
from pyhoma.errors import DataError
from pyhoma.output.write import check_destination, figure_formats, write_report
from pyhoma.studyfile.plan import Plan

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 30  # for a first worker to join, or for lost ones to be replaced


def add_output(parser: argparse.ArgumentParser) -> None:
    """The flags that `run_and_write` reads."""
    group = parser.add_argument_group("output")
    group.add_argument("--out", type=flags.path, metavar="DIR", help="The folder for the report.")
    group.add_argument(
        "--participants",
        action="store_true",
        help="Also write the columns used, scores and folds, which have a row per participant.",
    )
    group.add_argument(
        "--figures",
        nargs="+",
        action="extend",
        default=[],
        metavar="FORMAT",
        help="Write each figure as pdf, tiff or both, beside its SVG and PNG.",
    )
    group.add_argument(
        "--scheduler", metavar="ADDRESS", help="A Dask scheduler to send the refits to."
    )


def run_and_write(plan: Plan, arguments: argparse.Namespace) -> None:
    """Run a study, show its result, and write its folder if one was asked for."""
    figures = figure_formats(arguments.figures)
    if arguments.out:
        check_destination(arguments.out)
    elif arguments.participants or figures:
        flag = "--figures" if figures else "--participants"
        raise DataError(f"{flag} writes into the output folder, so it needs --out too.")
    with _cluster(arguments.scheduler):
        study = with_r(plan.run)
    terminal.show(study)
    for sentence in (*plan.stand_ins(), *plan.changes()):
        terminal.notice(sentence, "yellow")
    if plan.expected_hash not in (None, study.provenance.input_hash):
        terminal.notice("The data are not those that this study file was written for.", "yellow")
    if arguments.out:
        report = write_report(
            study, arguments.out, participants=arguments.participants, figures=figures
        )
        terminal.notice(f"Report: {report}")


@contextlib.contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise DataError('--scheduler needs Dask: pip install "dask[distributed]"') from None
    # Dask logs a lost connection with tracebacks, and our own error says what matters.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise DataError(f"--scheduler: no Dask scheduler at {address}: {error}") from None
    with client, joblib.parallel_config(backend="dask", wait_for_workers_timeout=_WORKER_SECONDS):
        yield
