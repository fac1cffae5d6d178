"""`pyhoma associations`."""

import argparse

from pyhoma.cli import flags, studies
from pyhoma.studies.associations.settings import AssociationSettings
from pyhoma.studyfile.plan import Plan, TableFile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Example: pyhoma associations data.csv --outcome HOMA_IR --features 'Alanine:TG 54:6' "
        "--covariates Age Sex adiposity=BMI adiposity=Waist 'activity=*_min' --out results"
    )
    flags.add_study(parser, AssociationSettings)
    studies.add_output(parser)


def run(arguments: argparse.Namespace) -> None:
    table = TableFile(arguments.table, flags.reading(arguments))
    studies.conduct(Plan(flags.study(AssociationSettings, arguments), table), arguments)
