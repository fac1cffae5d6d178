"""The saved model: a versioned JSON file of names and numbers."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pydantic
from pydantic import NonNegativeFloat, PositiveFloat

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.families import FAMILIES
from pyhoma.families.outcome import Outcome
from pyhoma.limits import MAX_TABLE_BYTES, check_limit
from pyhoma.measures.hazard import Baseline
from pyhoma.prepare.design import Design
from pyhoma.prepare.detection import DetectionLimits
from pyhoma.prepare.imputation import ConditionalMean
from pyhoma.prepare.ranks import NormalCurve
from pyhoma.scoring.formula import Factors, Formula, ends_as_log
from pyhoma.scoring.ranges import Ranges
from pyhoma.scoring.rounding import tidy

FORMAT = "pyhoma-signature-model"
VERSION = 2


@dataclass(frozen=True)
class Training:
    """Enough to know the training cohort again as a whole, and nobody in it."""

    n: int
    spread: float | None = None  # the mean absolute deviation of its linear predictor

    @classmethod
    def of(cls, link: Floats) -> Self:
        """From a cohort's linear predictor."""
        return cls(len(link), float(np.abs(link - link.mean()).mean()))

    def is_same(self, other: Self | None) -> bool:
        """Whether both are of the same people. An empty model cannot tell."""
        if other is None or other.n != self.n or not (self.spread and other.spread):
            return False
        return abs(self.spread - other.spread) <= 1e-9 * self.spread


@dataclass(frozen=True, eq=False)
class Contents:
    """What a model consists of."""

    protocol: str
    outcome: Outcome  # whose name is empty if it is not known
    formula: Formula
    threshold: float | None  # a probability above it is called positive
    baseline: Baseline | None = None  # of a Cox model
    training: Training | None = None
    drawn_from: Training | None = None  # the table, if the training cohort was only part of it
    source: str = ""  # of an imported model, in words
    original: str | None = None  # the text of a version 1 file, which version 2 cannot hold


class _Strict(pydantic.BaseModel, strict=True, extra="forbid", defer_build=True):
    model_config = pydantic.ConfigDict(allow_inf_nan=False)


class _Header(pydantic.BaseModel, strict=True, defer_build=True):
    format: str
    version: Annotated[int, pydantic.Field(ge=1)]


class _Shared(_Header, extra="forbid", allow_inf_nan=False):
    """What every version has. Each list has an entry per name in `design.names`."""

    protocol: Literal["nested", "published", "imported"]
    outcome: Outcome
    threshold: Annotated[float, pydantic.Field(gt=0, lt=1)] | None
    design: Design
    intercept: float

    @pydantic.model_validator(mode="after")
    def _check_together(self) -> Self:
        design = self.design
        if self.outcome.family not in FAMILIES:
            raise ValueError(f"there is no family {self.outcome.family!r}")
        parts: list[Any] = [self, *(value for _, value in self if isinstance(value, _Strict))]
        for name, value in (pair for part in parts for pair in part):
            if isinstance(value, list) and len(value) != len(design.names):
                raise ValueError(f"{name} needs a number for each of {len(design.names)} columns")
            if name in ("axes", "loadings") and len(set(map(len, value))) > 1:
                raise ValueError(f"the {name} differ in length")
        if len(set(design.names)) < len(design.names):
            raise ValueError("the design has a name twice")
        if not set(design.logged) <= {*design.features, *design.numeric}:
            raise ValueError("a logged column is not in the design")
        classed = FAMILIES[self.outcome.family].has_threshold
        if (self.threshold is not None) != classed or (classed and self.outcome.classes is None):
            raise ValueError("a threshold and classes go with a binomial model")
        return self


class _Limits(_Strict):
    bound: list[float | None]
    step: list[NonNegativeFloat | None]


class _Ends(_Strict):
    low: list[float | None]
    high: list[float | None]

    def decoded(self) -> Floats:
        return _array([self.low, self.high])


class _Baseline(pydantic.BaseModel, extra="forbid", allow_inf_nan=False, defer_build=True):
    horizon: PositiveFloat
    times: Annotated[list[float], pydantic.Field(min_length=2)]
    hazards: list[NonNegativeFloat]

    def decoded(self) -> Baseline:
        times, hazards = _array(self.times), _array(self.hazards)
        if len(times) != len(hazards) or (np.diff([times, hazards]) < 0).any():
            raise DataError("the baseline needs a hazard for each time, and both must rise")
        return Baseline(self.horizon, times, hazards)


class _Version2(_Shared):
    weights: list[float]
    coefficients: list[float]
    signature_mean: float | None
    mean: list[float | None]  # geometric, for a logged column
    sd: list[PositiveFloat | None]
    plausible: _Ends
    plausible_median: _Ends
    detection_limits: _Limits
    loadings: list[list[float]]
    curves: dict[str, NormalCurve] = pydantic.Field(default_factory=dict)
    baseline: _Baseline | None
    training: Training | None
    drawn_from: Training | None = None
    source: str

    def contents(self, text: bytes) -> Contents:
        mean, sd = _array(self.mean), _array(self.sd)
        if (np.isnan(mean) != np.isnan(sd)).any():
            raise DataError("a mean needs its SD")
        if (mean[of_logs := ends_as_log(self.design)] <= 0).any():
            raise DataError("a logged column's mean must be above 0")
        mean[of_logs] = np.log(mean[of_logs])
        if not set(self.design.ranked) == set(self.curves) <= set(self.design.names):
            raise DataError("each ranked column needs its curve")
        loadings = _array(self.loadings) if self.loadings else np.empty((0, 0))
        formula = Formula(
            design=self.design,
            intercept=self.intercept,
            weights=_array(self.weights),
            coefficients=_array(self.coefficients),
            mean=mean,
            sd=sd,
            ranges=Ranges(self.plausible.decoded(), self.plausible_median.decoded()),
            limits=DetectionLimits(**_arrays(self.detection_limits)),
            imputer=Factors(mean, sd, loadings),
            signature_mean=float(_array(self.signature_mean)),
            curves=self.curves,
        )
        baseline = self.baseline.decoded() if self.baseline else None
        return Contents(
            self.protocol,
            self.outcome,
            formula,
            self.threshold,
            baseline,
            self.training,
            self.drawn_from,
            self.source,
        )


class _Imputer(_Strict):
    low: list[float]
    high: list[float]
    bend: list[float]
    mean: list[float]
    sd: list[float]
    axes: list[list[float]]


class _Version1(_Shared):
    """It has every feature that passed the filter, and imputes from them all."""

    coefficients: Annotated[list[float], pydantic.Field(min_length=1)]  # per SD
    mean: list[float]
    sd: list[PositiveFloat]
    usual_low: list[float]
    usual_high: list[float]
    detection_limits: _Limits
    imputer: _Imputer

    def contents(self, text: bytes) -> Contents:
        design, mean, sd = self.design, _array(self.mean), _array(self.sd)
        imputer, weights = ConditionalMean(**_arrays(self.imputer)), _array(self.coefficients) / sd
        imputer.check()
        seen = np.array([imputer.low, imputer.high])
        seen[:, design.is_logged] = np.exp(seen[:, design.is_logged])
        formula = Formula(
            design=design,
            intercept=self.intercept - float(weights @ mean),
            weights=weights,
            coefficients=_array(self.coefficients),
            mean=mean,
            sd=sd,
            ranges=Ranges.of_moments(mean, sd, design.is_logged).beyond(seen),
            limits=DetectionLimits(**_arrays(self.detection_limits)),
            imputer=imputer,
            signature_mean=float((weights * mean)[design.is_feature].sum()),
        )
        return Contents(
            self.protocol, self.outcome, formula, self.threshold, original=text.decode()
        )


_VERSIONS: dict[int, type[_Version1 | _Version2]] = {1: _Version1, 2: _Version2}


def encode(model: Contents) -> str:
    """The model as JSON."""
    if model.original is not None:
        return model.original
    mean, of_logs = model.formula.mean.copy(), ends_as_log(model.formula.design)
    mean[of_logs] = tidy(np.exp(mean[of_logs]))
    fields = fields_of(model) | {"mean": _listed(mean)}
    return _Version2.model_validate(fields).model_dump_json(indent=1) + "\n"


def fields_of(model: Contents) -> dict[str, Any]:
    """Those of version 2, with means after any log. A version 1 model has its `imputer` as well."""
    formula, imputer = model.formula, model.formula.imputer
    fields = {
        "format": FORMAT,
        "version": VERSION,
        "protocol": model.protocol,
        "outcome": model.outcome,
        "threshold": model.threshold,
        "design": formula.design,
        "intercept": formula.intercept,
        "weights": _listed(formula.weights),
        "coefficients": _listed(formula.coefficients),
        "signature_mean": _listed(formula.signature_mean),
        "mean": _listed(formula.mean),
        "sd": _listed(formula.sd),
        "plausible": dict(zip(("low", "high"), _listed(formula.ranges.value), strict=True)),
        "plausible_median": dict(zip(("low", "high"), _listed(formula.ranges.median), strict=True)),
        "detection_limits": _lists(formula.limits),
        "curves": dict(formula.curves),
        "baseline": model.baseline and _lists(model.baseline),
        "training": model.training,
        "drawn_from": model.drawn_from,
        "source": model.source,
    }
    if isinstance(imputer, Factors):
        return fields | {"loadings": _listed(imputer.loadings)}
    return fields | {"loadings": [], "imputer": _lists(imputer)}


def read(path: str | os.PathLike[str]) -> Contents:
    """The contents of a model file, or a `DataError` if it is foreign, newer or damaged."""
    source = Path(path).expanduser()
    try:
        check_limit(f"Bytes in {source}", source.stat().st_size, MAX_TABLE_BYTES, "Is it a model?")
        text = source.read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read the model {source}: {error.strerror}.") from None
    version = _version(text, source)
    try:
        return _VERSIONS[version].model_validate_json(text).contents(text)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        why = " ".join([*map(str, problem["loc"]), problem["msg"].removeprefix("Value error, ")])
    except DataError as error:
        why = str(error).rstrip(".")
    raise DataError(f"The model {source} is damaged ({why}). Save it again, or get a new copy.")


def _version(text: bytes, source: Path) -> int:
    try:
        header = _Header.model_validate_json(text)
    except pydantic.ValidationError:
        header = None
    if header is None or header.format != FORMAT:
        raise DataError(
            f"{source} is not a pyhoma model, or is damaged. Give the JSON file that a signature "
            "study or import-model saved."
        )
    if header.version > VERSION:
        raise DataError(
            f"The model {source} has format version {header.version}, and this pyhoma reads up to "
            f"{VERSION}. Update pyhoma."
        )
    return header.version


def _array(stored: Any) -> Floats:
    """NaN for null."""
    return np.array(stored, dtype=float)


def _arrays(stored: _Strict) -> dict[str, Floats]:
    return {name: _array(value) for name, value in stored}


def _listed(values: Floats | float) -> Any:
    cells = np.array(values, dtype=object)
    cells[~np.isfinite(values)] = None
    return cells.tolist()


def _lists(learnt: Any) -> dict[str, Any]:
    return {name: _listed(values) for name, values in vars(learnt).items()}
