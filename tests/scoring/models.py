"""Saved models that are made without R."""

import dataclasses

import numpy as np

from pyhoma.families.outcome import Outcome
from pyhoma.prepare.design import Design
from pyhoma.prepare.steps import Preparation
from pyhoma.scoring.formula import Formula
from pyhoma.scoring.model import SignatureModel
from pyhoma.scoring.model_file import Training

COEFFICIENTS = {"x0": 1.0, "x1": -0.8, "x2": 0.0, "x3": 0.3, "x4": 0.2}
HIGH_Y = Outcome("y", "binomial", ("low", "high"), 1.0)


def model_of(table, coefficients=COEFFICIENTS, *, logged=False, outcome=HIGH_Y):
    """As if a study had found these coefficients per SD in the table."""
    names = tuple(coefficients)
    design = Design(names, (), {}, names if logged else (), 0.0)
    x = design.read(table, {name: name for name in names})
    steps = Preparation.learn(x, design)[0]
    values = np.array(list(coefficients.values()))
    formula = Formula.learn(design, x, 0.0, values, (steps.mean, steps.sd))
    model = SignatureModel("nested", outcome, formula, 0.5 if outcome.classes else None)
    return dataclasses.replace(model, training=Training.of(formula.link(formula.own_columns(x))))
