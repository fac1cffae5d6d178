"""`python -m benchmarks.stability`: do resamples at one penalty call noise stable more often?

They are compared with the slower way, in which each resample is tuned afresh on folds that keep
a participant's copies together. The cohorts are simulated.
"""

import argparse
import itertools
import warnings

import numpy as np

from pyhoma.arrays import Floats
from pyhoma.families import BINOMIAL, GAUSSIAN, Family
from pyhoma.models.elastic_net.early_stop import search
from pyhoma.models.elastic_net.paths import Net, Paths
from pyhoma.rng import RRandom
from pyhoma.studies.signature.protocols.splits import Splitter
from pyhoma.studies.signature.protocols.stability import refit
from pyhoma.target import Target
from r_bridge import RWarning

N_ROWS, N_FEATURES, N_TRUE, N_DRAWS = 200, 50, 5, 20
EFFECTS = {"noise": 0.0, "weak": 0.2, "strong": 0.5}


def frequencies(family: Family, effect: float, seed: int) -> Floats:
    """Each feature's selection frequency: at one penalty, then tuned afresh."""
    rng, draws = np.random.default_rng(seed), RRandom(seed)
    x = rng.normal(size=(N_ROWS, N_FEATURES)) + seed % 2 * rng.normal(size=(N_ROWS, 1))
    y = effect * x[:, :N_TRUE] @ np.resize([1, -1], N_TRUE) + rng.normal(size=N_ROWS)
    target, net = Target(1.0 * (y > 0) if family is BINOMIAL else y), Net(family, loss="deviance")
    splitter, rows = Splitter.of(target, family, None), np.arange(N_ROWS)
    whole = search(Paths(net, x, target), splitter.inner(draws, rows, 10).folds)
    chosen = []
    for counts in rng.multinomial(N_ROWS, np.full(N_ROWS, 1 / N_ROWS), N_DRAWS):
        split = splitter.inner(draws, rows.repeat(counts), 10)
        afresh = search(Paths(net, x[split.rows], target.take(split.rows)), split.folds, 0.1)
        fixed = refit(net, x, target, np.ones(N_FEATURES, bool), whole.chosen, counts)[0]
        chosen.append([fixed != 0, afresh.coefficients != 0])
    return np.mean(chosen, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    seeds = range(1, parser.parse_args().seeds + 1)
    warnings.simplefilter("ignore", RWarning)
    print("Features per cohort that resamples select, at one penalty / tuned afresh.\n")
    print("| Cohorts | Noise, in half | Noise, in 80% | True, in 80% |\n|---|---|---|---|")
    for family, (name, effect) in itertools.product((GAUSSIAN, BINOMIAL), EFFECTS.items()):
        found = np.array([frequencies(family, effect, seed) for seed in seeds])
        true, noise = np.split(found, [N_TRUE if effect else 0], axis=2)
        counts = (s.sum(axis=2).mean(axis=0) for s in (noise >= 0.5, noise >= 0.8, true >= 0.8))
        print(
            f"| {family.name}, {name} |", *(f"{a:.2f} / {b:.2f} |" for a, b in counts), flush=True
        )


if __name__ == "__main__":
    main()
