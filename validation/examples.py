"""Cases made of one call each, on the data sets that come with glmnet, pROC and cvAUC."""

import functools
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from r_bridge import Session, proc
from validation import plain_r
from validation.case import Case, Quantity, Values


class Data:
    """The objects of `R/_example_objects.R`, under the same names."""

    def __init__(self) -> None:
        self._sets = plain_r.run("_example_data", [{}]).answers[0]
        self.x, self.y = self.example("QuickStart")
        self.bx, self.by = self.example("Binomial")
        self.xval = self._sets["xval"].T
        self.poor, self.s100b, ndka, wfns, self.gos6 = self._sets["aSAH"].T
        outcome = np.where(self.poor, "Poor", "Good")
        self.s, self.nd, self.wf = (
            proc.roc(outcome, scores, levels=["Good", "Poor"])
            for scores in (self.s100b, ndka, pd.Categorical(wfns, ordered=True))
        )

    def example(self, name: str) -> tuple[Floats, Floats]:
        """x and y of one of glmnet's data sets."""
        return self._sets[f"{name}Example_x"], self._sets[f"{name}Example_y"]


data = functools.cache(Data)
_session = functools.cache(Session)


def after_seed(seed: int) -> Session:
    """The examples' one Session, after `set.seed(seed)`. Each new one would load R again."""
    _session().call("set.seed", seed)
    return _session()


def unlisted(value: Any) -> Floats:
    """As R's `unlist`: every number, with arrays by column."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return np.concatenate([unlisted(item) for item in value])
    return np.asarray(value, dtype=float).ravel(order="F")


def _answer(ours: Callable[[Data], Any], given: Values) -> Values:
    with warnings.catch_warnings():
        # The unpaired tests are of paired data, as in pROC's manual.
        warnings.filterwarnings("ignore", "The ROC curves seem to be paired")
        return {given["example"]: unlisted(ours(data()))}


def cases(script: str, examples: Mapping[str, Callable[[Data], Any]]) -> list[Case]:
    """A case for each example, which `script` has under the same name."""
    return [
        Case(
            name,
            script,
            functools.partial(dict, example=name),
            functools.partial(_answer, ours),
            (Quantity(name, "the same call", 1e-9, "sums in another order"),),
        )
        for name, ours in examples.items()
    ]
