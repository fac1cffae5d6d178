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
from typing import Annotated, Any, Literal, TypeVar, cast, dataclass_transform

import pydantic
from pydantic import BeforeValidator, Field
from pydantic.fields import FieldInfo

from pyhoma.errors import DataError

S = TypeVar("S")
Function = TypeVar("Function", bound=Callable[..., Any])
Subject = TypeVar("Subject")
Returned = TypeVar("Returned")


def as_text(value: Any) -> Any:
    """A number, a truth value or a path is taken as its text."""
    return None if value is None else str(value)


def one_as_many(value: Any) -> Any:
    """A single value is taken as a list of one."""
    value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's and pandas' own
    return (value,) if isinstance(value, str | int | float) else value


@dataclasses.dataclass(frozen=True)
class Role:
    """Marks a setting that names columns, for the preparation to resolve and a copy to hold."""

    part: str = ""  # what they are, if a range or pattern of features is to pass over them
    optional: bool = False  # a cohort may lack them
    labels: bool = False  # every row must have one, and the study gets them as codes
    values: bool = True  # false if this setting alone makes no use of their values


SOURCE = "a source of the outcome"

SampleKind = Literal["rejection", "rounding"]
Texts = Annotated[tuple[str, ...], BeforeValidator(one_as_many)]
Numbers = Annotated[tuple[float, ...], BeforeValidator(one_as_many)]
Time = Annotated[
    str | None,
    Role("the time"),
    Field(description="Cox: the column of the time of the event, or of the end of follow-up."),
]
Entry = Annotated[
    str | None,
    Role("the entry"),
    Field(description="Cox: the column of when follow-up began, such as the age at baseline."),
]
Horizon = Annotated[
    float | None,
    Field(
        gt=0,
        description="Cox: the time since entry at which risks are judged. Default: the median "
        "follow-up of the censored, rounded down to one digit.",
    ),
]
SampleWeight = Annotated[
    str | None,
    Role("the sampling weight"),
    Field(description="A column of sampling weights, as in a survey or a case-cohort study."),
]
Positive = Annotated[
    str | None,
    BeforeValidator(as_text),
    Field(description="Which of the outcome's two labels marks a case or an event."),
]
MaxMissing = Annotated[
    float, Field(gt=0, le=1, description="Exclude features with this share missing, or more.")
]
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


def roles_of(values: Any) -> dict[str, Role]:
    """The settings that name columns."""
    marks = ((n, mark) for n, field in fields_of(type(values)).items() for mark in field.metadata)
    return {name: mark for name, mark in marks if isinstance(mark, Role)}


def columns_in(value: Any) -> list[str]:
    """The names in such a setting, whether it holds none, one, several or named blocks."""
    if value is None or isinstance(value, str | bool):
        return [value] if isinstance(value, str) else []
    parts = value.values() if isinstance(value, Mapping) else value
    return [name for part in parts for name in columns_in(part)]


def changed(values: Any) -> set[str]:
    """The settings that differ from their defaults."""
    return {f.name for f in dataclasses.fields(values) if getattr(values, f.name) != f.default}


def check_applies(values: Any, switch: str, choices: Mapping[str, Any]) -> None:
    """Refuse a setting that is among the `own_settings` of other `choices` than the chosen one."""
    idle = changed(values) - set(choices[getattr(values, switch)].own_settings)
    for value, choice in choices.items():
        if names := [name for name in choice.own_settings if name in idle]:
            raise DataError(f"{names[0]} applies only with {switch}={value!r}. Leave it out.")


def documented(cls: Any) -> Callable[[Function], Function]:
    """Show the settings, with their help, as a function's keywords in place of `**keywords`."""

    def decorate(function: Function) -> Function:
        own = inspect.signature(function)
        *named, _ = own.parameters.values()
        function.__signature__ = own.replace(parameters=[*named, *_keywords(cls)])  # type: ignore[attr-defined]
        lines = [f"{name}\n    {field.description}" for name, field in fields_of(cls).items()]
        head = [inspect.getdoc(function) or "", "", "Keywords", "-" * 8]
        function.__doc__ = "\n".join([*head, *lines])
        return function

    return decorate


def takes(
    cls: Callable[..., S],
) -> Callable[[Callable[[Subject, S], Returned]], Callable[..., Returned]]:
    """Turn `function(subject, settings)` into `function(subject, **keywords)`, with help."""

    def decorate(function: Callable[[Subject, S], Returned]) -> Callable[..., Returned]:
        subject = next(iter(inspect.signature(function).parameters))

        @documented(cls)
        @functools.wraps(function)
        def call(*args: Any, **keywords: Any) -> Returned:
            if subject in keywords:
                args = (*args, keywords.pop(subject))
            if len(args) != 1:
                raise TypeError(f"{function.__name__}() takes {subject}, then keywords only")
            return function(args[0], build(cls, keywords))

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
    """What every study takes."""

    # Not annotated, and so no settings: what the preparation finds in a study that lacks them.
    cutoff = cast(float | None, None)
    test_fraction = cast(float | None, None)
    folds = cast(tuple[str, ...], ())

    outcome: Annotated[
        str,
        Role("the outcome"),
        Field(description="The outcome's column, or the name for a computed HOMA-IR."),
    ]
    features: Annotated[
        Texts,
        Role(),
        Field(
            min_length=1,
            description="Features: names, first:last ranges, patterns with *, or @list files.",
        ),
    ]
    exclude: Annotated[Texts, Field(description="Columns to take out of the features.")] = ()
    where: Where = ()
    keep_qc: Annotated[
        bool, Field(description="Take samples marked as QC, blank or standard for participants.")
    ] = False
    max_cv: Annotated[
        float | None,
        Field(gt=0, le=5, description="Exclude features with a higher CV in QC samples, as 0.3."),
    ] = None
    max_below: Annotated[
        float,
        Field(ge=0, le=1, description="Exclude features with a greater share below the limit."),
    ] = 0.8
    # Each study says which forms it takes.
    covariates: Annotated[Any, Role("a covariate"), Field(default_factory=tuple)]
    categorical: Annotated[
        Texts | None,
        Role(),
        Field(
            description="Covariates whose numbers are codes for categories. Default: those that "
            "move the features or the outcome in jumps."
        ),
    ] = None
    log: Annotated[
        Texts | None,
        Role(values=False),
        Field(description="Columns to log. Default: positive ones that a log clearly straightens."),
    ] = None
    log_offset: LogOffset = 0.0
    inverse_normal: Annotated[
        Texts,
        Role(),
        Field(description="Columns to replace by the normal scores of their ranks."),
    ] = ()
    glucose: Annotated[
        str | None,
        Role(SOURCE),
        Field(description="Fasting glucose; with insulin, HOMA-IR is computed."),
    ] = None
    insulin: Annotated[str | None, Role(SOURCE), Field(description="Fasting insulin.")] = None
    glucose_unit: Annotated[str | None, Field(description="mmol/L or mg/dL.")] = None
    insulin_unit: Annotated[str | None, Field(description="uU/mL (mIU/L) or pmol/L.")] = None
    insulin_factor: Annotated[
        float, Field(gt=0, description="pmol/L of insulin per uU/mL; some assays use 6.945.")
    ] = 6.0
    confirm_units: Annotated[
        bool, Field(description="The units of insulin and the outcome are right, though in doubt.")
    ] = False
    groups: Annotated[
        str | bool | None,
        Role("the groups"),
        Field(
            description="A column, such as school or family, whose rows no split may part. By "
            "default repeated people are found by their values; False says that there are none."
        ),
    ] = None
    person: Annotated[
        str | None,
        Role("the ID"),
        Field(
            description="A column of IDs. Nobody may be on both sides of a split or in two cohorts."
        ),
    ] = None
    describe: Annotated[
        Texts,
        Role(),
        Field(description="Further columns for the cohort table, such as age and sex."),
    ] = ()
    pca_by: Annotated[
        str | None,
        Role(),
        Field(description="A column, such as batch, to colour the report's PCA scores by."),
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
