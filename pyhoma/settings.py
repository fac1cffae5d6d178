"""Settings, declared once for the function, the flag and the study file.

A settings class is a frozen dataclass whose fields carry their bounds and help::

    @settings
    class Example:
        n_splits: Annotated[int, Field(ge=1, description="Monte Carlo splits.")] = 1000

`takes` turns the fields into a function's keywords, `pyhoma.cli` into flags and `pyhoma.studyfile`
into keys. An estimator takes its default from the class, as `Example.n_splits`.
"""

import dataclasses
import difflib
import functools
import inspect
import reprlib
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, TypeVar, dataclass_transform

import pydantic
from pydantic import BeforeValidator, Field
from pydantic.fields import FieldInfo

from pyhoma.errors import DataError

S = TypeVar("S")
Subject = TypeVar("Subject")
Returned = TypeVar("Returned")


def as_text(value: Any) -> Any:
    """A number, a truth value or a path is taken as its text."""
    return None if value is None else str(value)


def one_as_many(value: Any) -> Any:
    """A single value is taken as a list of one."""
    value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's and pandas' own
    return (value,) if isinstance(value, str | int | float) else value


SampleKind = Literal["rejection", "rounding"]
Texts = Annotated[tuple[str, ...], BeforeValidator(one_as_many)]
Numbers = Annotated[tuple[float, ...], BeforeValidator(one_as_many)]
Log = Annotated[Texts, Field(description="Columns to log-transform first.")]
LogOffset = Annotated[float, Field(description="Added to each value before the log.")]
Where = Annotated[
    Texts,
    Field(description="Keep the rows that meet every condition, such as 'Age >= 18'."),
]


@dataclass_transform(kw_only_default=True, frozen_default=True)
def settings(cls: type[S]) -> type[S]:
    """Make `cls` a frozen, keyword-only dataclass that checks its values."""
    config = pydantic.ConfigDict(
        extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )
    return pydantic.dataclasses.dataclass(cls, frozen=True, kw_only=True, config=config)  # type: ignore[return-value]


def fields_of(cls: Any) -> dict[str, FieldInfo]:
    """Each setting's type, default and help, by name."""
    return dict(cls.__pydantic_fields__)


def build(cls: Callable[..., S], values: Mapping[str, Any]) -> S:
    """Settings from `values`, or a `DataError` that names each one at fault."""
    try:
        return cls(**values)
    except pydantic.ValidationError as error:
        # A union reports once per alternative; the first says enough.
        first = {problem["loc"][:1]: problem for problem in reversed(error.errors())}
        messages = [_describe(problem, cls) for problem in reversed(first.values())]
        raise DataError(" ".join(messages)) from None


def _describe(problem: Mapping[str, Any], cls: Any) -> str:
    reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if not problem["loc"]:
        return f"{reason}."
    name = problem["loc"][0]
    if problem["type"] == "unexpected_keyword_argument":
        near = difflib.get_close_matches(name, fields_of(cls), n=1)
        return f"There is no setting {name!r}." + (f" Did you mean {near[0]!r}?" if near else "")
    if problem["type"] == "tuple_type":
        reason = "Give a value or a list"
    if problem["type"] == "missing":
        return f"The setting {name!r} is required."
    return f"{name}: {reason[0].lower()}{reason[1:]}; got {reprlib.repr(problem['input'])}."


def takes(
    cls: Callable[..., S],
) -> Callable[[Callable[[Subject, S], Returned]], Callable[..., Returned]]:
    """Turn `function(subject, settings)` into `function(subject, **keywords)`, with help."""

    def decorate(
        function: Callable[[Subject, S], Returned],
    ) -> Callable[..., Returned]:
        subject = next(iter(inspect.signature(function).parameters.values()))

        @functools.wraps(function)
        def call(*args: Any, **keywords: Any) -> Returned:
            if subject.name in keywords:
                args = (*args, keywords.pop(subject.name))
            if len(args) != 1:
                raise TypeError(f"{function.__name__}() takes {subject.name}, then keywords only")
            return function(args[0], build(cls, keywords))

        call.__signature__ = inspect.Signature([subject, *_keywords(cls)])  # type: ignore[attr-defined]
        lines = [f"{name}\n    {field.description}" for name, field in fields_of(cls).items()]
        call.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Keywords", "-" * 8, *lines])
        return call

    return decorate


def _keywords(cls: Any) -> list[inspect.Parameter]:
    return [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=(
                inspect.Parameter.empty
                if field.is_required()
                else field.get_default(call_default_factory=True)
            ),
        )
        for name, field in fields_of(cls).items()
    ]


def as_dict(values: Any) -> dict[str, Any]:
    """The settings by name, sharing their values."""
    return {field.name: getattr(values, field.name) for field in dataclasses.fields(values)}


@settings
class StudySettings:
    """What both studies take."""

    outcome: Annotated[
        str, Field(description="The outcome's column, or the name for a computed HOMA-IR.")
    ]
    features: Annotated[
        Texts,
        Field(
            min_length=1,
            description="Features: names, first:last ranges, patterns with *, or @list files.",
        ),
    ]
    exclude: Annotated[Texts, Field(description="Columns to take out of the features.")] = ()
    where: Where = ()
    log: Log = ()
    log_offset: LogOffset = 0.0
    glucose: Annotated[
        str | None, Field(description="Fasting glucose; with insulin, HOMA-IR is computed.")
    ] = None
    insulin: Annotated[str | None, Field(description="Fasting insulin.")] = None
    glucose_unit: Annotated[str | None, Field(description="mmol/L or mg/dL.")] = None
    insulin_unit: Annotated[str | None, Field(description="uU/mL (mIU/L) or pmol/L.")] = None
    insulin_factor: Annotated[
        float, Field(gt=0, description="pmol/L of insulin per uU/mL; some assays use 6.945.")
    ] = 6.0
    groups: Annotated[
        str | None,
        Field(description="A column, such as school or family, whose rows no split may part."),
    ] = None
    seed: Annotated[
        int, Field(gt=-(2**31), lt=2**31, description="The seed, as in R's set.seed.")
    ] = 1
    sample_kind: Annotated[
        SampleKind, Field(description="R's sampler: rejection since R 3.6, rounding before.")
    ] = "rejection"
    n_jobs: Annotated[
        int, Field(description="Parallel workers; -1 uses every core. Results do not depend on it.")
    ] = -1
