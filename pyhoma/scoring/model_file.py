"""The saved model: a versioned JSON file of names and numbers."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pydantic

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.families import FAMILIES
from pyhoma.families.outcome import Outcome
from pyhoma.limits import MAX_TABLE_BYTES, check_limit
from pyhoma.prepare.design import Design
from pyhoma.prepare.detection import DetectionLimits
from pyhoma.prepare.imputation import ConditionalMean
from pyhoma.prepare.steps import Preparation, Transform

FORMAT = "pyhoma-signature-model"
VERSION = 1


@dataclass(frozen=True, eq=False)
class Contents:
    """What a model consists of. Arrays have an entry per name in `design.names`."""

    protocol: str
    outcome: Outcome
    design: Design
    preparation: Preparation
    usual: Floats  # two rows: the 2.5% and 97.5% points of the prepared training columns
    intercept: float
    coefficients: Floats  # per SD
    threshold: float | None  # a probability above it is called positive


class _Header(pydantic.BaseModel, strict=True, defer_build=True):
    format: str
    version: Annotated[int, pydantic.Field(ge=1)]


class _Limits(
    pydantic.BaseModel, strict=True, extra="forbid", allow_inf_nan=False, defer_build=True
):
    bound: list[float]
    step: list[pydantic.NonNegativeFloat]


class _Imputer(
    pydantic.BaseModel, strict=True, extra="forbid", allow_inf_nan=False, defer_build=True
):
    low: list[float]
    high: list[float]
    bend: list[float]
    mean: list[float]
    sd: list[float]
    axes: list[list[float]]


class _File(_Header, extra="forbid", allow_inf_nan=False):
    protocol: Literal["nested", "published"]
    outcome: Outcome
    threshold: Annotated[float, pydantic.Field(gt=0, lt=1)] | None
    design: Design
    intercept: float
    coefficients: list[float]
    mean: list[float]
    sd: list[pydantic.PositiveFloat]
    usual_low: list[float]
    usual_high: list[float]
    detection_limits: _Limits
    imputer: _Imputer

    @pydantic.model_validator(mode="after")
    def _check_together(self) -> "_File":
        design = self.design
        if self.outcome.family not in FAMILIES:
            raise ValueError(f"there is no family {self.outcome.family!r}")
        binary = "threshold" in FAMILIES[self.outcome.family].own_settings
        for name, value in (*self, *self.detection_limits, *self.imputer):
            if isinstance(value, list) and len(value) != len(design.names):
                raise ValueError(f"{name} needs a number for each of {len(design.names)} columns")
        if len(set(map(len, self.imputer.axes))) > 1:
            raise ValueError("the imputer's axes differ in length")
        if not design.features or len(set(design.names)) < len(design.names):
            raise ValueError("the design needs a feature, and no name twice")
        if not set(design.logged) <= {*design.features, *design.numeric}:
            raise ValueError("a logged column is not in the design")
        if {self.threshold is not None, self.outcome.classes is not None} != {binary}:
            raise ValueError("classes and a threshold go with a binomial model, and only with one")
        return self


def encode(model: Contents) -> str:
    """The model as JSON, with every number at full precision."""
    preparation = model.preparation
    assert preparation.imputer
    content = {
        "format": FORMAT,
        "version": VERSION,
        "protocol": model.protocol,
        "outcome": model.outcome,
        "threshold": model.threshold,
        "design": model.design,
        "intercept": model.intercept,
        "coefficients": model.coefficients.tolist(),
        "mean": preparation.mean.tolist(),
        "sd": preparation.sd.tolist(),
        "usual_low": model.usual[0].tolist(),
        "usual_high": model.usual[1].tolist(),
        "detection_limits": _lists(preparation.transform.limits),
        "imputer": _lists(preparation.imputer),
    }
    return _File.model_validate(content).model_dump_json(indent=1) + "\n"


def read(path: str | os.PathLike[str]) -> Contents:
    """The contents of a model file, or a `DataError` if it is foreign, newer or damaged."""
    source = Path(path).expanduser()
    try:
        check_limit(f"Bytes in {source}", source.stat().st_size, MAX_TABLE_BYTES, "Is it a model?")
        text = source.read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read the model {source}: {error.strerror}.") from None
    _check_header(text, source)
    try:
        return _decode(_File.model_validate_json(text))
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        why = " ".join([*map(str, problem["loc"]), problem["msg"].removeprefix("Value error, ")])
    except DataError as error:
        why = str(error).rstrip(".")
    raise DataError(f"The model {source} is damaged ({why}). Save it again, or get a new copy.")


def _check_header(text: bytes, source: Path) -> None:
    try:
        header = _Header.model_validate_json(text)
    except pydantic.ValidationError:
        header = None
    if header is None or header.format != FORMAT:
        raise DataError(
            f"{source} is not a pyhoma model, or is damaged. Give the JSON file that a signature "
            "study saved."
        )
    if header.version > VERSION:
        raise DataError(
            f"The model {source} has format version {header.version}, and this pyhoma reads up to "
            f"{VERSION}. Update pyhoma."
        )


def _decode(stored: _File) -> Contents:
    design = stored.design
    limits = DetectionLimits(**{name: np.array(value) for name, value in stored.detection_limits})
    imputer = ConditionalMean(**{name: np.array(value) for name, value in stored.imputer})
    imputer.check()
    return Contents(
        protocol=stored.protocol,
        outcome=stored.outcome,
        design=design,
        preparation=Preparation(
            Transform(limits, design.is_logged, design.offset),
            imputer,
            np.array(stored.mean),
            np.array(stored.sd),
        ),
        usual=np.array([stored.usual_low, stored.usual_high]),
        intercept=stored.intercept,
        coefficients=np.array(stored.coefficients),
        threshold=stored.threshold,
    )


def _lists(learnt: Any) -> dict[str, list[Any]]:
    return {name: array.tolist() for name, array in vars(learnt).items()}
