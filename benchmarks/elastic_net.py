"""The repeated elastic net and leave-one-out, beside a plain R loop over `cv.glmnet`.

Both sides are warm and get the same folds. R times only the first few runs, and its time is scaled
up to all of them. Ours includes the pilot. On one core, both times are CPU times.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.measure import Comparison, timed
from pyhoma.arrays import Floats, Ints
from pyhoma.families import FAMILIES
from pyhoma.models.elastic_net.paths import Net
from pyhoma.models.elastic_net.tuning import Tuned, Tuner, tune_runs
from pyhoma.parallel import run_tasks
from pyhoma.prepare.transform import standardise
from pyhoma.resampling import glmnet_folds
from pyhoma.rng import RRandom
from pyhoma.target import Target
from validation import plain_r, real_data


@dataclass(frozen=True)
class Job:
    """`count` runs on all the rows, or on all but each of the first `count` in turn."""

    data: str
    family: str
    count: int
    leave_out: bool = False
    cores: int = 1
    peer_runs: int = 4
    target: int = 2


JOBS = (
    Job("250 x 123", "binomial", 100, target=10),
    Job("250 x 123", "binomial", 250, leave_out=True, target=10),
    Job("20,000 x 250", "gaussian", 100, peer_runs=2, target=10),
    *(Job("236 x 123", "binomial", 100, cores=cores) for cores in (1, 2)),
    Job("236 x 123", "gaussian", 100),
    Job("236 x 123", "gaussian", 100, leave_out=True),
    Job("289 x 325", "binomial", 100),
    Job("289 x 325", "binomial", 40, leave_out=True),
    Job("289 x 325", "gaussian", 100),
    Job("289 x 325", "gaussian", 40, leave_out=True),
    Job("2,129 x 132", "binomial", 20),
    Job("2,129 x 132", "binomial", 10, leave_out=True),
    Job("2,129 x 132", "gaussian", 100),
    Job("2,129 x 132", "gaussian", 40, leave_out=True),
)


def comparisons() -> Iterator[Comparison]:
    for job in JOBS:
        yield from compare(job)


def compare(job: Job) -> Iterator[Comparison]:
    x, y = data_set(job.data, job.family)
    folds = draw_folds(job, len(y))
    tune_runs(
        Net(FAMILIES[job.family]), x[:, :5], Target(y), folds[:4].clip(1), n_jobs=job.cores
    )  # starts R
    ours = timed(lambda: tune_all(job, x, y, folds), repeats=1)
    _, runs = ours.result
    seconds = ours.cpu_seconds if job.cores == 1 else ours.seconds
    peer = r_loop(x, y, job.family, folds[: job.peer_runs], cores=job.cores)
    fits = [np.r_[run.lambda_min, run.coefficients] for run in runs[: job.peer_runs]]

    scale = job.count / job.peer_runs
    what = "leave-one-out fits" if job.leave_out else "CV runs"
    work = f"{job.count} {job.family} {what}, {job.data}"
    loop = "Plain R loop" if job.cores == 1 else "mclapply"
    peer_seconds = peer["seconds"].item() * scale
    yield Comparison(
        work,
        f"{loop} over cv.glmnet, scaled from {job.peer_runs} runs",
        seconds,
        peer_seconds,
        job.target,
        np.allclose(fits, peer["fits"], rtol=1e-9, atol=1e-12),
        ours.peak_mb,
        job.cores,
    )


def r_loop(x: Floats, y: Floats, family: str, folds: Ints, **options: object) -> dict[str, Floats]:
    """The `seconds` and the `fits` of `cv.glmnet` on each row of `folds`."""
    inputs = {"x": x, "y": y, "family": family, "folds": folds, "cores": 1, "loss": "mse"}
    return plain_r.run(str(Path(__file__).resolve().with_suffix("")), [inputs | options]).answers[0]


def simulated(n_rows: int, n_features: int) -> tuple[Floats, Floats]:
    """Correlated features, of which five carry a continuous outcome."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n_rows, n_features))
    x += 0.5 * rng.normal(size=(n_rows, 1))
    return x, x[:, :5].sum(axis=1) + 2 * rng.normal(size=n_rows)


def data_set(shape: str, family: str) -> tuple[Floats, Floats]:
    """MetaHIT or a part of the Singapore cohort, logged and scaled; the largest is simulated."""
    if shape == "20,000 x 250":
        return simulated(20_000, 250)
    if shape == "289 x 325":
        table, names = real_data.metahit()
        x, y = np.log1p(table[names].to_numpy()), table["Homa.IR"].to_numpy()
    else:
        table, names = real_data.singapore()
        x, y = table[names].to_numpy(), table["HOMA_IR"].to_numpy()
        x = np.log(x[:, (x > 0).all(axis=0)])
        rows = {"236 x 123": slice(236), "250 x 123": slice(1000, 1250)}.get(shape)
        if rows:
            x, y = x[rows, :123], y[rows]
    return standardise(x)[0], np.log(y) if family == "gaussian" else 1.0 * (y > np.median(y))


def draw_folds(job: Job, n_rows: int) -> Ints:
    """Runs x rows, with 0 for the row that a run leaves out."""
    folds = glmnet_folds(RRandom(1), n_rows - job.leave_out, 10, job.count)
    if job.leave_out:
        return np.array([np.insert(run, row, 0) for row, run in enumerate(folds)])
    return folds


def tune_all(job: Job, x: Floats, y: Floats, folds: Ints) -> tuple[Tuner, list[Tuned]]:
    if not job.leave_out:
        return tune_runs(Net(FAMILIES[job.family]), x, Target(y), folds, n_jobs=job.cores)
    first, *others = ((x[run > 0], Target(y[run > 0]), run[run > 0]) for run in folds)
    tuner = Tuner.from_pilot(Net(FAMILIES[job.family]), *first)
    runs = run_tasks(lambda data: tuner.tune(*data), others, n_jobs=job.cores, label="")
    return tuner, [tuner.pilot, *runs]
