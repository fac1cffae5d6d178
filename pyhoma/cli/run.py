"""`pyhoma run`."""

import argparse

from pyhoma.cli import flags, running
from pyhoma.studyfile.toml import STUDY_FILE, read_plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "study", type=flags.path, metavar="STUDY.toml", help="The study file, or an output folder."
    )
    running.add_output(parser)


def run(arguments: argparse.Namespace) -> None:
    path = arguments.study / STUDY_FILE if arguments.study.is_dir() else arguments.study
    running.run_and_write(read_plan(path), arguments)
