"""`pyhoma run`."""

import argparse
from pathlib import Path

from pyhoma.cli import studies
from pyhoma.studyfile.toml import read_plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY.toml", help="The study file.")
    studies.add_output(parser)


def run(arguments: argparse.Namespace) -> None:
    studies.conduct(read_plan(arguments.study), arguments)
