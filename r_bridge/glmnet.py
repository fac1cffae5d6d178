"""R's glmnet (Friedman, Hastie and Tibshirani 2010), in its six families.

Example::

    net = Glmnet(x, y, family="binomial", alpha=0.5)
    cv = net.cross_validate(seed=1, measure="auc")
    cv.predict(new_x, "lambda.min")
"""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from r_bridge import glmnet_input as given
from r_bridge import runtime, session
from r_bridge.checks import Floats, SampleKind, as_classes, check_choice, check_count
from r_bridge.errors import InputError
from r_bridge.glmnet_input import Family
from r_bridge.glmnet_path import CrossValidation, Path, Relaxed, assess
from r_bridge.workspace import Session, drawing

__all__ = ["CrossValidation", "Family", "Glmnet", "Measure", "Path", "assess", "check_measure"]

Measure = Literal["mse", "deviance", "mae", "class", "auc", "C"]
Control = Literal[
    "fdev", "devmax", "eps", "big", "mnlam", "pmin", "exmx", "prec", "mxit", "epsnr", "mxitnr"
]

_MEASURES = {
    "binomial": ("mse", "deviance", "mae", "class", "auc"),
    "multinomial": ("mse", "deviance", "mae", "class"),
    "cox": ("deviance", "C"),
}
# The arguments that glmnet ignores outside these families.
_ONLY_FOR = {
    "type_gaussian": ("gaussian",),
    "type_logistic": ("binomial", "multinomial"),
    "type_multinomial": ("multinomial",),
    "standardize_response": ("mgaussian",),
    "cox_ties": ("cox",),
    "strata": ("cox",),
}


class Glmnet:
    """One data set and penalty. Each R worker gets a dense matrix once, however many fits follow.

    The arguments are glmnet's, and None is its default. `threshold` is its `thresh`, `relax_path`
    the `path` of a relaxed fit, and `control` holds those of `glmnet.control`. `exclude` takes
    columns' names, or positions from 0. Cox ties are Breslow's unless `cox_ties` says otherwise.

    `y` is 0 and 1, or two columns of counts, if binomial; labels or counts, if multinomial; and the
    columns time and event, with entry first if there is one, for Cox.
    """

    def __init__(
        self,
        x: Any,
        y: Any,
        *,
        family: Family = "gaussian",
        alpha: float = 1.0,
        penalty_factors: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        offset: ArrayLike | None = None,
        strata: ArrayLike | None = None,
        nlambda: int | None = None,
        lambda_min_ratio: float | None = None,
        standardize: bool = True,
        intercept: bool | None = None,
        exclude: Any = None,
        lower_limits: ArrayLike = -np.inf,
        upper_limits: ArrayLike = np.inf,
        dfmax: int | None = None,
        pmax: int | None = None,
        threshold: float = 1e-7,
        maxit: int | None = None,
        type_gaussian: Literal["covariance", "naive"] | None = None,
        type_logistic: Literal["Newton", "modified.Newton"] | None = None,
        type_multinomial: Literal["ungrouped", "grouped"] | None = None,
        standardize_response: bool | None = None,
        cox_ties: Literal["breslow", "efron"] | None = None,
        relax: bool = False,
        maxp: int | None = None,
        relax_path: bool | None = None,
        control: Mapping[Control, float] | None = None,
    ) -> None:
        check_choice(family, Family, "family")
        self.family: Family = family
        values = given.finite_matrix(x)
        self.n_rows, self.n_features = n, p = values.shape
        self.names = tuple(x.columns) if hasattr(x, "columns") else None
        self._outcome = given.read_outcome(y, n, family)
        self.y = self._outcome.values
        penalty_factors, lower_limits, upper_limits = (
            given.in_order_of(self.names, each)
            for each in (penalty_factors, lower_limits, upper_limits)
        )
        by_feature = {
            "penalty_factor": given.penalty_factors_of(penalty_factors, p),
            "lower_limits": given.limits_of(lower_limits, p, "lower_limits", -1),
            "upper_limits": given.limits_of(upper_limits, p, "upper_limits", 1),
        }
        if p == 1:  # glmnet wants two columns, and ignores a constant one
            values = np.column_stack([values.toarray() if given.is_sparse(x) else values, [0] * n])
            by_feature = {name: each.repeat(2) for name, each in by_feature.items()}
        settings: dict[str, Any] = by_feature | {
            "family": family,
            "alpha": alpha,
            "weights": given.row_weights(weights, n),
            "offset": None
            if offset is None
            else given.row_offsets(offset, n, self._outcome.labels),
            "strata": None if strata is None else as_classes(strata, "strata").codes + 1,
            "nlambda": nlambda,
            "lambda_min_ratio": lambda_min_ratio,
            "standardize": standardize,
            "intercept": intercept,
            "exclude": None
            if exclude is None
            else given.positions_of(exclude, self.names, p) or None,
            "dfmax": dfmax,
            "pmax": pmax,
            "thresh": threshold,
            "maxit": maxit,
            "type_gaussian": type_gaussian,
            "type_logistic": type_logistic,
            "type_multinomial": type_multinomial,
            "standardize_response": standardize_response,
            "cox_ties": cox_ties or ("breslow" if family == "cox" else None),
            "relax": relax,
            "maxp": maxp,
            "path": relax_path,
        }
        settings = {name: value for name, value in settings.items() if value is not None}
        _check_settings(settings, control or {})
        self._strata, self._control = settings.pop("strata", None), dict(control or {})
        self._settings = {name.replace("_", "."): value for name, value in settings.items()}
        self._x = values if given.is_sparse(values) else session.Shared(values)
        if fault := self._fault(np.ones(n, dtype=bool)):
            raise InputError(f"Nothing can be fitted: {fault}.")

    def path(self) -> Path:
        """`glmnet()`, along its own lambdas."""
        return self._path(session.compute("glmnet_fit", **self._arguments({})))

    def fit(self, lambdas: ArrayLike, *, threshold: float | None = None) -> Path:
        """`glmnet(lambda = lambdas)`, converged to `threshold` if that is given."""
        settings = {"lambda": np.unique(given.as_lambdas(lambdas)), "thresh": threshold}
        return self._path(session.compute("glmnet_fit", **self._arguments(settings)))

    def exact(self, penalty: ArrayLike) -> Path:
        """The path fitted again with `penalty` among its lambdas, as by `exact = TRUE`."""
        return self.fit(np.append(self.path().lambdas, given.as_lambdas(penalty, "penalty")))

    def cross_validate(
        self,
        folds: ArrayLike | None = None,
        measure: Measure = "deviance",
        *,
        nfolds: int | None = None,
        seed: int | Session = 1,
        sample_kind: SampleKind = "rejection",
        lambdas: ArrayLike | None = None,
        alignment: Literal["lambda", "fraction"] = "lambda",
        grouped: bool = True,
        keep: bool = False,
        gamma: ArrayLike | None = None,
    ) -> CrossValidation:
        """`cv.glmnet(foldid = folds, type.measure = measure)`.

        Without `folds`, R draws `nfolds` (10) after `set.seed(seed)`, or from a Session's stream.
        """
        check_measure(measure, self.family)
        if nfolds is not None:
            check_count(nfolds, "nfolds", 3)
            if folds is not None or nfolds > self.n_rows:
                raise InputError(f"Give either folds, or nfolds up to the {self.n_rows} rows.")
        if gamma is not None and not self._settings["relax"]:
            raise InputError("gamma needs Glmnet(..., relax=True).")
        settings = {
            "foldid": None if folds is None else self.check_folds(folds),
            "type.measure": measure,
            "lambda": None if lambdas is None else np.unique(given.as_lambdas(lambdas))[::-1],
            "alignment": alignment,
            "grouped": grouped,
            "keep": keep,
            "gamma": None if gamma is None else given.finite(gamma, "gamma"),
        }
        arguments = self._arguments(settings)
        cv = drawing("glmnet_cv", seed, sample_kind, nfolds=nfolds or 10, **arguments)
        return CrossValidation(
            self._path(cv["path"]),
            lambdas=np.atleast_1d(cv["lambda"]),
            mean=np.atleast_1d(cv["cvm"]),
            se=np.atleast_1d(cv["cvsd"]),
            nzero=np.atleast_1d(cv["nzero"]).astype(np.int64),
            lambda_min=cv["lambda.min"],
            lambda_1se=cv["lambda.1se"],
            measure=cv["measure"],
            folds=cv["folds"],
            fit_preval=cv["links"][-1],  # of a relaxed fit, the last gamma is 1
            relaxed=cv["relaxed"] and _relaxed(cv["relaxed"], cv["links"] if keep else None),
        )

    def check_folds(self, folds: ArrayLike) -> NDArray[np.intp]:
        """`folds` as whole numbers, if glmnet can fit the rows outside each fold."""
        numbers = np.asarray(folds)
        if numbers.shape != (self.n_rows,):
            raise InputError(
                f"folds has the shape {numbers.shape}; give {self.n_rows}, one per row, or nfolds."
            )
        if fault := given.fault_of_folds(numbers, self._fault):
            raise InputError(fault)
        return numbers.astype(np.intp)

    def _arguments(self, changed: Mapping[str, Any]) -> dict[str, Any]:
        settings = self._settings | {name: v for name, v in changed.items() if v is not None}
        if not settings["thresh"] > 0:
            raise InputError(f"threshold must be above 0; got {settings['thresh']!r}.")
        runtime.require("glmnet")
        data = {"x": self._x, "y": self.y, "strata": self._strata}
        return data | {"settings": settings, "control": self._control}

    def _fault(self, rows: NDArray[np.bool_]) -> str | None:
        if isinstance(self._x, session.Shared):
            varies = any(np.ptp(column[rows]) for column in self._x.array.T)
        else:
            varies = (self._x[rows].max(axis=0) - self._x[rows].min(axis=0)).count_nonzero() > 0
        return self._outcome.fault(rows) or (None if varies else "every feature is constant")

    def _path(self, fit: Mapping[str, Any]) -> Path:
        # If no feature is at all correlated with y, glmnet's lambdas are NaN and then zeros.
        lambdas = np.nan_to_num(np.atleast_1d(fit["lambdas"]), posinf=np.inf)
        labels, steps = self._outcome.labels, len(lambdas)
        width = len(labels) if labels else 1
        slopes = fit["coefficients"].reshape(width, steps, -1)[..., : self.n_features]
        intercepts = np.reshape(fit["intercepts"], (width, steps))
        return Path(
            self.family,
            lambdas,
            intercepts=intercepts.T if labels else intercepts[0],
            coefficients=np.moveaxis(slopes, 0, -1) if labels else slopes[0],
            df=np.atleast_1d(fit["df"]).astype(np.int64),
            dev_ratio=np.atleast_1d(fit["dev_ratio"]),
            nulldev=fit["nulldev"],
            names=self.names,
            labels=labels,
            has_offset="offset" in self._settings,
            relaxed=fit["relaxed"] and self._path(fit["relaxed"]),
        )


def check_measure(measure: str, family: Family) -> None:
    """Refuse a measure that glmnet would replace with another."""
    known = _MEASURES.get(family, ("mse", "deviance", "mae"))
    if measure not in known:
        raise InputError(f"A {family} fit takes the losses {', '.join(known)}; got {measure!r}.")


def _check_settings(settings: Mapping[str, Any], control: Mapping[Control, float]) -> None:
    """Refuse what glmnet would ignore, round or move into range."""
    if not 0 <= settings["alpha"] <= 1:
        raise InputError(f"alpha must be from 0 to 1; got {settings['alpha']!r}.")
    for name, families in _ONLY_FOR.items():
        if name in settings and settings["family"] not in families:
            raise InputError(f"{name} applies only to the family {' or '.join(families)}.")
    if not settings["relax"] and ("maxp" in settings or "path" in settings):
        raise InputError("maxp and relax_path need relax=True.")
    for name in settings.keys() & {"nlambda", "dfmax", "pmax", "maxit", "maxp"}:
        check_count(settings[name], name)
    for name in settings.keys() & {"standardize", "intercept", "standardize_response", "relax"}:
        check_choice(settings[name], Literal[True, False], name)
    for name in control:
        check_choice(name, Control, "A name in control")


def _relaxed(found: Mapping[str, Any], links: list[Floats] | None) -> Relaxed:
    gammas = np.atleast_1d(found["gamma"])
    lambdas, mean, se = (
        tuple(np.atleast_1d(curve[name]) for curve in found["curves"])
        for name in ("lambda", "cvm", "cvsd")
    )
    return Relaxed(
        gammas,
        lambdas,
        mean,
        se,
        lambda_min=found["lambda.min"],
        gamma_min=found["gamma.min"],
        lambda_1se=found["lambda.1se"],
        gamma_1se=found["gamma.1se"],
        fit_preval=tuple(links[: len(gammas)]) if links else None,
    )
