"""Run a script of `validation/R` under plain Rscript, with no rpy2 and no code of the bridge."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pyhoma.arrays import Floats
from r_bridge.rscript import run_script

SCRIPTS = Path(__file__).parent / "R"


@dataclass(frozen=True)
class RRun:
    """What a script answered to each input, and the versions that it loaded."""

    answers: list[dict[str, Floats]]
    versions: dict[str, str]


def run(script: str, inputs: Sequence[Mapping[str, Any]]) -> RRun:
    """Run `script` once per input, all in one R process."""
    with tempfile.TemporaryDirectory() as temporary:
        folders = [Path(temporary, str(number)) for number in range(len(inputs))]
        for folder, values in zip(folders, inputs, strict=True):
            folder.mkdir()
            for name, value in values.items():
                if isinstance(value, bytes):
                    (folder / name).parent.mkdir(exist_ok=True)
                    (folder / name).write_bytes(value)
                else:
                    _write(folder, name, np.asarray(value))
        run_script(SCRIPTS / "_driver.R", SCRIPTS / f"{script}.R", *folders, cwd=temporary)
        answers = [{path.stem: _read(path) for path in f.glob("*.answer")} for f in folders]
        lines = Path(temporary, "versions.txt").read_text().splitlines()
    return RRun(answers, dict(line.split() for line in lines))


# An array travels as doubles: the number of dimensions, the dimensions, the values by column.
def _write(folder: Path, name: str, value: Any) -> None:
    if value.dtype.kind in "UO":
        text = "".join(f"{line}\n" for line in value.ravel())
        (folder / f"{name}.text").write_text(text, encoding="utf-8")
    else:
        doubles = np.concatenate([[value.ndim, *value.shape], value.ravel(order="F")], dtype=float)
        doubles.tofile(folder / f"{name}.input")


def _read(path: Path) -> Floats:
    doubles = np.fromfile(path)
    start = 1 + int(doubles[0])
    # R's NA is a signalling NaN, on which NumPy's arithmetic warns.
    values = np.where(np.isnan(doubles[start:]), np.nan, doubles[start:])
    return values.reshape(doubles[1:start].astype(int), order="F")
