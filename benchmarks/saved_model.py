"""What the saved model costs and gives away, on real cohorts split at random; and its speed."""

import json
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import pyhoma
from benchmarks.measure import Measurement
from pyhoma.prepare.imputation import ConditionalMean
from validation import real_data

_SPLITS = 6
_QUICK = {"outer_folds": 2, "n_repeats": 1, "n_bootstrap": 0, "n_folds": 5, "n_jobs": 1}


def comparisons() -> Iterator[Measurement]:
    cohorts = {
        "Singapore": (*real_data.singapore(), "HOMA_IR", 236),
        "MetaHIT": (*real_data.metahit(), "Homa.IR", 140),
    }
    for name, (table, features, outcome, n_train) in cohorts.items():
        table = table.dropna(subset=outcome)
        table = table[(table[features] > 0).all(axis=1)]
        for logged in (True, False):
            splits = [_split(table, features, outcome, n_train, logged, s) for s in range(_SPLITS)]
            means, of = np.mean(splits, axis=0), f"{name}, {'logged' if logged else 'not logged'}"
            yield Measurement(f"{of}: new people with no score", means[0], "%", 0.5)
            yield Measurement(f"{of}: AUC lost to the imputer, 5% missing", means[1], "", 0.01)
            yield Measurement(f"{of}: single values over 1,000 that are refused", means[2], "%")
            yield Measurement(f"{of}: columns over 1,000 that are refused", means[3], "%")
            yield Measurement(f"{of}: membership from the loadings, AUC", means[4], "")
            yield Measurement(f"{of}: membership from the means, AUC", means[5], "")
            yield Measurement(f"{of}: numbers that are a participant's value", means[6], "", 0)
    yield from _speed()


def _split(
    table: pd.DataFrame, features: list[str], outcome: str, n_train: int, logged: bool, seed: int
) -> list[float]:
    table, rng = table.sample(frac=1, random_state=seed), np.random.default_rng(seed)
    train, new = table[:n_train], table[n_train:]
    log = features if logged else []
    model = pyhoma.metabolite_signature(
        train, outcome=outcome, features=features, log=log, **_QUICK
    ).model
    formula, high = model.formula, new[outcome] > train[outcome].median()
    there, back = (np.log, np.exp) if logged else (np.array, np.array)

    gappy = new[features].mask(rng.random(new[features].shape) < 0.05)
    filled = there(gappy.to_numpy())
    ConditionalMean.learn(there(train[features].to_numpy())).fill(filled)  # from every feature
    ours, full = model.predict(gappy), model.predict(pd.DataFrame(back(filled), columns=features))
    both = ~np.isnan(ours + full)
    lost = roc_auc_score(high[both], full[both]) - roc_auc_score(high[both], ours[both])

    converted = model.read(new[features] / 1000)
    refused = formula.implausible(converted).mean(), len(formula.other_units(converted))

    # The attacker knows everybody's values, and so the population's means and correlations.
    values, member = formula.transformed(model.read(table)), np.arange(len(table)) < n_train
    z = (values - values.mean(axis=0)) / values.std(axis=0)
    on_axes = ((z @ formula.imputer.loadings) ** 2).sum(axis=1) / (z**2).sum(axis=1)
    shift = (formula.mean - values.mean(axis=0)) / values.std(axis=0)
    towards = z @ np.linalg.solve(np.corrcoef(z.T) + 0.05 * np.eye(len(shift)), shift)

    numbers: list[float] = []
    json.loads(model.to_json(), parse_float=lambda text: numbers.append(float(text)))
    own = train[[*model.signature, outcome]].to_numpy()
    exact = [v for v in numbers if float(f"{v:.4g}") != v]  # a round number can be anybody's
    return [
        100 * np.isnan(model.predict(new)).mean(),
        lost,
        100 * refused[0],
        100 * refused[1] / len(model.signature),
        roc_auc_score(member, on_axes),
        roc_auc_score(member, towards),
        np.isin(exact, [own, np.log(own)]).sum(),
    ]


def _speed() -> Iterator[Measurement]:
    rng = np.random.default_rng(1)
    x = rng.lognormal(size=(100_000, 100))
    table = pd.DataFrame(np.where(rng.random(x.shape) < 0.01, np.nan, x)).add_prefix("x")
    weights = dict.fromkeys(table, 0.05)
    model = pyhoma.import_model(weights, log="*", scaling="reference", reference=table[:1000])
    table = table.assign(
        years=rng.exponential(size=len(x)),
        event=rng.random(len(x)) < 0.1,
        age=rng.normal(50, 9, len(x)),
    )
    cox = {"outcome": "event", "time": "years", "covariates": "age"}
    for work, run in {
        "predict": lambda: model.predict(table),
        "evaluate_model, Cox": lambda: pyhoma.evaluate_model(model, table, **cox),
    }.items():
        start = time.process_time()
        run()
        yield Measurement(f"{work}, 100,000 x 100", time.process_time() - start, "CPU s")
