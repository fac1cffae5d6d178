"""The repeated elastic net and leave-one-out, beside a plain R loop over `cv.glmnet`.

Both sides are warm and get the same folds. R times only the first few runs, and its time is scaled
up to all of them. Ours includes the pilot.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.measure import Comparison, Measurement, timed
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

PEER_RUNS = 8


@dataclass(frozen=True)
class Job:
    """`count` runs on all the rows, or on all but each of the first `count` in turn."""

    data: str
    family: str
    count: int
    leave_out: bool = False
    cores: int = 1


JOBS = (
    *(Job("236 x 123", "binomial", 100, cores=cores) for cores in (1, 2)),
    *(Job("236 x 123", "binomial", 236, leave_out=True, cores=cores) for cores in (1, 2)),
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


def comparisons() -> Iterator[Comparison | Measurement]:
    for job in JOBS:
        yield from compare(job)


def compare(job: Job) -> Iterator[Comparison | Measurement]:
    x, y = data_set(job.data, job.family)
    folds = draw_folds(job, len(y))
    tune_runs(
        Net(FAMILIES[job.family]), x[:, :5], Target(y), folds[:4].clip(1), n_jobs=job.cores
    )  # starts R
    ours = timed(lambda: tune_all(job, x, y, folds), repeats=1)
    tuner, runs = ours.result
    inputs = {"x": x, "y": y, "family": job.family, "cores": job.cores, "depth": tuner.depth}
    script = str(Path(__file__).resolve().with_suffix(""))
    (peer,) = plain_r.run(script, [inputs | {"folds": folds[:PEER_RUNS]}]).answers
    fits = [np.r_[run.lambda_min, run.coefficients] for run in runs[:PEER_RUNS]]

    scale = job.count / PEER_RUNS
    what = "leave-one-out fits" if job.leave_out else "CV runs"
    work = f"{job.count} {job.family} {what}, {job.data}"
    loop = "Plain R loop" if job.cores == 1 else "mclapply"
    target = 10 if (job.data, job.family) == ("236 x 123", "binomial") else 2
    peer_seconds = peer["seconds"].item() * scale
    yield Comparison(
        work,
        f"{loop} over cv.glmnet, scaled from {PEER_RUNS} runs",
        ours.seconds,
        peer_seconds,
        target,
        np.allclose(fits, peer["fits"], rtol=1e-9, atol=1e-12),
        ours.peak_mb,
        job.cores,
    )
    if not job.leave_out and job.cores == 1 and peer_seconds < target * ours.seconds:
        for name, floor in (("glmnet's solver", "in_solver"), ("glmnet()", "in_glmnet")):
            ratio = ours.seconds / (peer[floor].item() * scale)
            yield Measurement(f"{work}: our time over that inside {name}", ratio, "times", 1.1)


def data_set(shape: str, family: str) -> tuple[Floats, Floats]:
    """MetaHIT, or the first rows and lipids of the Singapore cohort: logged and scaled."""
    if shape == "289 x 325":
        table, names = real_data.metahit()
        x, y = np.log1p(table[names].to_numpy()), table["Homa.IR"].to_numpy()
    else:
        table, names = real_data.singapore()
        x, y = table[names].to_numpy(), table["HOMA_IR"].to_numpy()
        x = np.log(x[:, (x > 0).all(axis=0)])
        if shape == "236 x 123":
            x, y = x[:236, :123], y[:236]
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
