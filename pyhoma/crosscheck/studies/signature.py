"""A metabolite signature in plain R. Each protocol has a script of its name."""

import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.crosscheck.studies import Recipe
from pyhoma.studies.signature.protocols.splits import FEWEST_TO_TUNE
from pyhoma.studies.signature.result import SignatureStudy
from pyhoma.studies.signature.settings import OUTER_FOLDS, REPEATS

# With unpenalised columns, rounding in the input can end glmnet's descent at another point within
# its own convergence threshold.
UNPENALISED_TOLERANCE = 1e-3


def recipe(study: SignatureStudy) -> Recipe:
    s, outcome = study.settings, study.model.outcome
    return Recipe(
        script=f"signature_{s.protocol}.R",
        functions=["families", "signature"],
        packages={"glmnet": "5.0", "pROC": "1.19.1", "cvAUC": "1.1.4", "missForest": "1.6.1"},
        settings={
            "classes": outcome.classes if outcome.labelled else None,
            "without_name": list(study.scores)[-1] if s.without else None,
            "followed": () if study.change is None else list(study.change["cohort"].unique()),
            "change_folds": s.outer_folds or OUTER_FOLDS,
            "change_repeats": s.n_repeats or REPEATS,
            "fewest_to_tune": FEWEST_TO_TUNE,
        },
        model=study.model,
        data=lambda: _forest_input(study),
        unsaved=lambda: {"predictions": _predictions(study)},
        tolerance=UNPENALISED_TOLERANCE if s.covariates else Recipe.tolerance,
    )


def _forest_input(study: SignatureStudy) -> dict[str, dict[str, Floats]]:
    """Each cohort as missForest got it, after the logs and the values below a limit."""
    values = study.procedure.forest_input(study.prepared)
    return {"missforest_input": dict(zip(study.rows, values, strict=True))} if values else {}


def _predictions(study: SignatureStudy) -> pd.DataFrame:
    """What score.R must give for the participants of every cohort in the model's units."""
    model = study.model
    used = {n: study.external.get(n, study.data).loc[rows] for n, rows in study.rows.items()}
    return pd.concat(
        model.score_table(table).assign(cohort=name)
        for name, table in used.items()
        if not model.formula.other_units(model.read(table))
    )
