"""A seeded `caret::train` with glmnet, through a Session. Needs `pyhoma setup --with caret`."""

from typing import Any

import numpy as np
import pandas as pd

from validation.examples import Data, after_seed, cases


def trained(d: Data) -> Any:
    table = pd.DataFrame(d.bx[:, :8]).add_prefix("X")
    table["class"] = pd.Categorical(np.where(d.by, "yes", "no"))
    r = after_seed(3)
    folds = r.call("caret::createFolds", table["class"], k=4)
    summary = r.eval("caret::twoClassSummary")
    control = r.call("caret::trainControl", "cv", 4, classProbs=True, summaryFunction=summary)
    tuning = {"method": "glmnet", "metric": "ROC", "tuneLength": 2, "trControl": control}
    fit = r.call("caret::train", r.eval("class ~ ."), table, **tuning)
    return folds, fit["results"], fit["bestTune"], r.call("predict", fit, table, type="prob")


CASES = cases("caret", {"folds_and_train": trained})
