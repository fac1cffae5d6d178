"""The coefficients of a glmnet, cv.glmnet or caret model in an .rds or .RData file.

rdata parses the file, and only the few vectors named here are looked at. Nothing is run.
"""

import warnings
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rdata import conversion, parser

from pyhoma.arrays import Floats
from pyhoma.errors import DataError
from pyhoma.reading.columns import choose_sheet
from pyhoma.reading.rfiles import attributes_of, objects_in, parse_r
from pyhoma.wording import listing

# glmnet's classes of fit, and the families of stats that have the same link.
_FAMILIES = {"elnet": "gaussian", "lognet": "binomial", "coxnet": "cox"}
_LINKS = {("gaussian", "identity"), ("binomial", "logit")}
_MODELS = {"glmnet", "cv.glmnet", "train"}
_KNOWN_STEPS = {"center", "scale", "ignore", "remove"}


class Fitted(NamedTuple):
    """A linear predictor as another program gives it."""

    weights: dict[str, float]  # per unit of each column as that program got it
    intercept: float | None
    source: str  # in words
    n: int | None = None  # the participants that it was fitted to
    family: str | None = None
    classes: tuple[str, str] | None = None
    moments: Mapping[str, tuple[float, float]] = {}  # the mean and SD of the columns that have them
    levels: Mapping[str, tuple[str, ...]] = {}  # of the factors
    unscaled: bool = False  # whether the file's own scaling is already in the weights


class _Object:
    """One parsed R object."""

    def __init__(self, node: Any, convert: Any) -> None:
        self.node, self._convert = node, convert

    def attribute(self, name: str) -> "_Object":
        return _Object(attributes_of(self.node)[name.encode()], self._convert)

    def texts(self, attribute: str) -> list[str]:
        present = attribute.encode() in attributes_of(self.node)
        return self.attribute(attribute).text if present else []

    @property
    def text(self) -> list[str]:
        if self.node.info.type != parser.RObjectType.STR:
            return []
        return [str(self._convert(item)) for item in self.node.value]

    @property
    def numbers(self) -> Floats:
        return np.asarray(np.ma.filled(np.ma.asarray(self.node.value, dtype=float), np.nan))

    @property
    def parts(self) -> list["_Object"]:
        listed = self.node.info.type == parser.RObjectType.VEC
        return [_Object(node, self._convert) for node in self.node.value] if listed else []

    @cached_property
    def fields(self) -> dict[str, "_Object"]:
        """A list's named parts that are not NULL."""
        named = zip(self.texts("names"), self.parts, strict=False)
        return {n: part for n, part in named if part.node.info.type != parser.RObjectType.NILVALUE}

    @property
    def classes(self) -> set[str]:
        return set(self.texts("class"))


def read_r_model(path: Path, name: str | None, rule: str | float | None) -> Fitted:
    """The model called `name`, or else the file's only one, at the penalty that `rule` names."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", category=UserWarning)  # rdata's, on unknown classes
            parsed = parse_r(path)
            convert = conversion.SimpleConverter(
                default_encoding=parsed.extra.encoding or "utf-8"
            ).convert
            objects = {n: _Object(node, convert) for n, node in objects_in(parsed.object, convert)}
            return _read(_chosen(objects, name, path.name), rule, path.name)
    except (DataError, MemoryError):
        raise
    except Exception as error:  # A damaged file can fail anywhere in the parser, in any way.
        raise DataError(
            f"{path.name} is damaged, or is no file of R's ({type(error).__name__}). In R, save "
            "the model again with saveRDS(model, 'model.rds')."
        ) from None


def _chosen(objects: dict[str, _Object], name: str | None, file: str) -> _Object:
    models = {n: one for n, one in objects.items() if one.classes & _MODELS}
    for outer, one in objects.items():
        if not one.classes:  # a list of models
            prefix = "" if len(objects) == 1 else f"{outer}$"
            models |= {prefix + n: part for n, part in one.fields.items() if part.classes & _MODELS}
    if not models:
        found = sorted({kind for one in objects.values() for kind in one.classes})
        raise DataError(
            f"{file} holds no glmnet, cv.glmnet or caret model; it has "
            f"{listing(found) or 'only plain values'}. Save the model itself, or write its names "
            "and coefficients to a CSV file and import that."
        )
    if name is None and len(models) > 1:
        raise DataError(f"{file} holds the models {listing(list(models))}. Set sheet to one.")
    return models[next(iter(models)) if name is None else choose_sheet(name, list(models), file)]


def _read(model: _Object, rule: str | float | None, file: str) -> Fitted:
    fields, named = model.fields, {}
    if "cv.relaxed" in model.classes or "relaxed" in model.classes:
        raise DataError(
            f"{file} holds a relaxed fit, which has a second penalty. In R, write "
            "as.matrix(coef(model, s = , gamma = )) to a CSV file, and import that."
        )
    if "train" in model.classes:
        if fields["method"].text != ["glmnet"]:
            raise DataError(f"{file} holds caret's {fields['method'].text[0]}, not glmnet.")
        fit, kind = fields["finalModel"], "caret"
        named["best"] = fields["bestTune"].fields["lambda"].numbers[0]
    elif "cv.glmnet" in model.classes:
        fit, kind = fields["glmnet.fit"], "cv.glmnet"
        named = {rule: fields[f"lambda.{rule}"].numbers[0] for rule in ("min", "1se")}
    else:
        fit, kind = model, "glmnet"
    family = _family(fit, file)
    penalty = _penalty(rule, named, fit.fields["lambda"].numbers, file)
    names, intercept, weights = _coefficients(fit, penalty, file)
    classes = fit.fields["classnames"].text if "classnames" in fit.fields else []
    fitted = Fitted(
        weights=dict(zip(names, weights.tolist(), strict=True)),
        intercept=intercept,
        source=f"{kind} at lambda = {penalty:.6g}",
        n=int(fit.fields["nobs"].numbers[0]),
        family=family,
        classes=(classes[0], classes[1]) if len(classes) == 2 else None,
    )
    if kind == "caret":
        fitted = _with_carets_steps(fitted, model, file)
    # A formula, as in model.matrix, puts quotes around a name such as PC 34:2.
    return fitted._replace(weights={n.replace("`", ""): w for n, w in fitted.weights.items()})


def _family(fit: _Object, file: str) -> str:
    if "offset" in fit.fields and fit.fields["offset"].numbers.any():
        raise DataError(
            f"The model in {file} was fitted with an offset, and does not say what that is. Write "
            "its coefficients to a CSV file, add the offset's column with a coefficient of 1, and "
            "import that."
        )
    if known := [_FAMILIES[kind] for kind in fit.classes if kind in _FAMILIES]:
        return known[0]
    found = tuple(sorted(fit.classes - {"glmnet"}))
    if "family" in fit.fields:
        found = tuple(fit.fields["family"].fields[part].text[0] for part in ("family", "link"))
    if found not in _LINKS:
        raise DataError(
            f"The model in {file} is of the kind {' '.join(found)}. Only gaussian, logistic and "
            "Cox models can be imported."
        )
    return found[0]


def _penalty(rule: str | float | None, named: dict[str, float], path: Floats, file: str) -> float:
    if isinstance(rule, float):
        return rule
    if rule is None and len(path) == 1 and not named:
        return float(path[0])
    if rule in named:
        return named[rule]
    choices = "".join(f"{name!r} ({value:.4g}), " for name, value in named.items())
    raise DataError(
        f"lambda_rule: name the penalty to take from {file}: {choices}{'or ' if named else ''}a "
        f"number. Its path runs from {path[0]:.4g} to {path[-1]:.4g}."
    )


def _coefficients(fit: _Object, penalty: float, file: str) -> tuple[list[str], float, Floats]:
    """As glmnet's `coef`: linear in lambda between the path's fits, and level beyond its ends."""
    path, beta = fit.fields["lambda"].numbers, fit.fields["beta"]
    names = beta.attribute("Dimnames").parts[0].text
    rows, starts = (beta.attribute(slot).numbers.astype(int) for slot in "ip")
    values = beta.attribute("x").numbers
    position = np.interp(-penalty, -path, np.arange(len(path)))
    left, right = int(np.floor(position)), int(np.ceil(position))
    a0 = fit.fields["a0"].numbers if "a0" in fit.fields else np.zeros(len(path))
    intercept, weights = 0.0, np.zeros(len(names))
    for column, share in ((left, 1 - (position - left)), (right, position - left)):
        cells = slice(starts[column], starts[column + 1])
        weights[rows[cells]] += share * values[cells]
        intercept += share * a0[column]
    if len(set(names)) < len(names):
        twice = sorted({name for name in names if names.count(name) > 1})
        raise DataError(f"The model in {file} has several columns named {listing(twice)}.")
    if not np.isfinite([intercept, *weights]).all():
        raise ValueError("a coefficient is not a number")
    return names, float(intercept), weights


def _with_carets_steps(fitted: Fitted, model: _Object, file: str) -> Fitted:
    """caret's centring and scaling go into the weights."""
    weights, intercept, moments, done = dict(fitted.weights), fitted.intercept or 0.0, {}, {}
    if "preProcess" in model.fields:
        steps = model.fields["preProcess"].fields
        done = {step: part.text for step, part in steps["method"].fields.items() if part.text}
        if others := sorted(done.keys() - _KNOWN_STEPS):
            raise DataError(
                f"The caret model in {file} prepares its columns by {listing(others)}. Only "
                "center and scale can be imported."
            )
        mean, sd = (
            dict(zip(steps[n].texts("names"), steps[n].numbers, strict=True)) if n in steps else {}
            for n in ("mean", "std")
        )
        for name in weights:
            weights[name] /= sd[name] if name in done.get("scale", ()) else 1
            intercept -= weights[name] * (mean[name] if name in done.get("center", ()) else 0)
        moments = {n.replace("`", ""): (mean[n], sd[n]) for n in mean.keys() & sd.keys()}
    factors = model.fields["xlevels"].fields if "xlevels" in model.fields else {}
    return fitted._replace(
        weights=weights,
        intercept=intercept,
        moments=moments,
        unscaled="scale" in done,
        levels={name: tuple(levels.text) for name, levels in factors.items()},
    )
