"""R's recorded answers, which show when a new R or package changes its numbers.

An answer is recorded as its size and two sums, so no value of a participant is stored.
"""

import json
from pathlib import Path

import numpy as np

from pyhoma.arrays import Floats
from pyhoma.crosscheck.compare import largest_difference
from validation.case import Case
from validation.plain_r import RRun

RECORDED = Path(__file__).parent / "recorded"
_OTHER_BLAS = 1e-7  # another processor or BLAS rounds differently


def record(script: str, cases: list[Case], run: RRun) -> None:
    """Store what R answered."""
    rows = ",\n".join(
        f"  {json.dumps(key)}: {json.dumps(sums)}" for key, sums, _ in _fingerprints(cases, run)
    )
    text = f'{{"versions": {json.dumps(run.versions)},\n "answers": {{\n{rows}\n}}}}\n'
    (RECORDED / f"{script}.json").write_text(text, encoding="utf-8")


def drifted(script: str, cases: list[Case], run: RRun) -> list[str]:
    """A line per answer that differs from its record, and then per version that has changed."""
    path = RECORDED / f"{script}.json"
    if not path.exists():
        return [f"{script} has no recorded answers; run: python -m validation {script} --record"]
    recorded = json.loads(path.read_text(encoding="utf-8"))
    lines = [
        f"{key}: recorded {recorded['answers'].get(key)}, now {sums}"
        for key, sums, tolerance in _fingerprints(cases, run)
        if largest_difference(sums, recorded["answers"].get(key, [])) > max(tolerance, _OTHER_BLAS)
    ]
    changed = [
        f"{package} was {was}, is {run.versions.get(package)}"
        for package, was in recorded["versions"].items()
        if run.versions.get(package) != was
    ]
    return lines and lines + changed


def _fingerprints(cases: list[Case], run: RRun) -> list[tuple[str, list[float], float]]:
    return [
        (f"{case.name}: {quantity.name}", _sums(answers[quantity.name]), quantity.tolerance)
        for case, answers in zip(cases, run.answers, strict=True)
        for quantity in case.quantities
    ]


def _sums(answer: Floats) -> list[float]:
    values = answer[np.isfinite(answer)]
    # Weighting by position reveals a changed order, and the offset keeps the sum from cancelling.
    ordered = (2 * np.abs(values) + values) @ np.linspace(1, 2, values.size)
    return [values.size, *(float(f"{total:.10g}") for total in (np.abs(values).sum(), ordered))]
