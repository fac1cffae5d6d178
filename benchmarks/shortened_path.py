"""`python -m benchmarks.shortened_path`: shortened paths against `cv.glmnet`, run by run.

Each data set gets one pilot. Its tuner then serves new folds, on all rows or all but one, and every
`lambda.min`, `lambda.1se` and coefficient is compared with `cv.glmnet` on the same folds.
"""

import argparse
import itertools
import sys
import warnings
from collections import Counter
from collections.abc import Iterator

import numpy as np

from pyhoma.arrays import Floats, Ints
from pyhoma.families import FAMILIES
from pyhoma.models.elastic_net.paths import Net
from pyhoma.models.elastic_net.shortening import SMOOTH_LOSSES
from pyhoma.models.elastic_net.tuning import Tuned, Tuner
from pyhoma.resampling import glmnet_folds
from pyhoma.rng import RRandom
from pyhoma.target import Target
from r_bridge import RWarning
from r_bridge.glmnet import Glmnet
from validation import real_data

SIMULATED = ("noise", "near-separable", "low-noise", "wide", "nearly square", "suppressor")
TALL = ("tall", "tall suppressor", "rank-deficient")  # for cross-products and paired SEs
KINDS = ("Singapore", "MetaHIT", *SIMULATED, *TALL)
RELATIVES = ("new folds", "one left out") * 3


def data_set(kind: str, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Features and a continuous outcome: a random part of a real cohort, or a simulated one."""
    n_rows, n_features = int(rng.integers(70, 160)), int(rng.integers(10, 50))
    if kind in TALL or (kind in ("Singapore", "MetaHIT") and rng.random() < 0.5):
        n_rows = 289 if kind == "MetaHIT" else int(rng.integers(300, 900))
    if kind in ("Singapore", "MetaHIT"):
        table, names = real_data.singapore() if kind == "Singapore" else real_data.metahit()
        table = table.sample(n_rows, random_state=rng)
        x = table[rng.choice(names, n_features, replace=False)].to_numpy()
        return x, np.log(table["HOMA_IR" if kind == "Singapore" else "Homa.IR"].to_numpy())
    if kind in ("wide", "nearly square"):  # in the latter, only some subsets have more rows
        n_rows = int(rng.integers(60, 90))
        n_features = 3 * n_rows if kind == "wide" else int(n_rows * rng.uniform(0.75, 1))
    x = rng.normal(size=(n_rows, n_features)) + rng.uniform(0, 1) * rng.normal(size=(n_rows, 1))
    signal, noise = x[:, :4] @ (1, -0.8, 0.6, 0.4), rng.normal(size=n_rows)
    if kind == "rank-deficient":  # sums of other columns, a rare one and a constant one
        x[:, 6:8], x[:, 8], x[:, 9] = x[:, :2] + x[:, 2:4], np.arange(n_rows) < 2, 0.1
    if kind.endswith("suppressor"):
        # Two nearly equal features carry a signal in their difference, which enters late.
        hidden = rng.normal(size=n_rows)
        x[:, -1] = x[:, -2] + 10 ** rng.uniform(-2.5, -0.5) * hidden
        return x, rng.uniform(0, 1) * signal + rng.uniform(0.3, 2.5) * hidden + noise
    if kind == "near-separable":
        return x, x[:, 0] + 0.1 * noise
    return x, {"noise": noise, "low-noise": signal + 0.05 * noise}.get(kind, signal + noise)


def relative(
    how: str, x: Floats, y: Floats, n_folds: int, rng: np.random.Generator
) -> tuple[Floats, Target, Ints]:
    """A related data set, with folds."""
    rows = rng.choice(len(y), len(y) - (how == "one left out"), replace=False)
    x, y, draws = x[rows], y[rows], RRandom(int(rng.integers(2**31 - 1)))
    return x, Target(y), glmnet_folds(draws, len(y), n_folds, 1)[0]


def trial(kind: str, family: str, seed: int) -> Iterator[tuple[str, bool]]:
    """For each relative of one data set: how far its path went, and whether R agrees."""
    rng = np.random.default_rng([KINDS.index(kind), family == "binomial", seed])
    x, y = data_set(kind, rng)
    if family == "binomial":
        y = (y > np.quantile(y, rng.choice([0.5, 0.7]))).astype(float)
    net = Net(
        FAMILIES[family], float(rng.choice([0.1, 0.5, 0.5, 1])), str(rng.choice(SMOOTH_LOSSES))
    )
    n_folds, penalty = int(rng.choice([5, 10])), np.ones(x.shape[1])
    penalty[0] = rng.random() > 0.2  # an unpenalised covariate
    tuner = Tuner.from_pilot(net, *relative("new folds", x, y, n_folds, rng), penalty)
    for how in RELATIVES:
        related = relative(how, x, y, n_folds, rng)
        run = tuner.tune(*related, penalty)
        went = "extended" if run.depth < tuner.depth else "shortened" if run.depth else "whole"
        yield went, agrees(run, net, *related, penalty)


def agrees(run: Tuned, net: Net, x: Floats, target: Target, folds: Ints, penalty: Floats) -> bool:
    """Whether `cv.glmnet` chooses the same lambdas and coefficients."""
    model = Glmnet(x, target.y, family=net.family.name, alpha=net.l1_ratio, penalty_factors=penalty)
    cv = model.cross_validate(folds, net.loss)
    ours = np.r_[run.lambda_min, run.lambda_1se, run.intercept, run.coefficients]
    theirs = np.hstack([cv.lambda_min, cv.lambda_1se, *cv.path.at(cv.lambda_min)])
    return np.allclose(ours, theirs, rtol=1e-9, atol=1e-12)


def count(kind: str, seeds: range) -> Counter[str]:
    """The runs on one kind of data by how far they went, and the mismatches among them."""
    counts: Counter[str] = Counter()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RWarning)
        for family, seed in itertools.product(("binomial", "gaussian"), seeds):
            for went, same in trial(kind, family, seed):
                counts.update({"runs": 1, went: 1, "mismatches": int(not same)})
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=25, help="per kind and family")
    seeds = range(parser.parse_args().data_sets)
    columns = ("runs", "shortened", "extended", "whole", "mismatches")
    print("| Data |", *(f"{column.capitalize()} |" for column in columns))
    print("|---" * (1 + len(columns)) + "|")
    total: Counter[str] = Counter()
    for kind in KINDS:
        total.update(counts := count(kind, seeds))
        print(f"| {kind} |", *(f"{counts[column]} |" for column in columns), flush=True)
    print("| all |", *(f"{total[column]} |" for column in columns))
    return int(total["mismatches"] > 0)


if __name__ == "__main__":
    sys.exit(main())
