"""PLS, target projection and Monte Carlo validation against R's pls, at every count."""

import functools
from collections.abc import Callable

import numpy as np

from pyhoma.arrays import Floats
from pyhoma.models.pls.estimators import TargetProjection, TargetProjectionCV
from pyhoma.models.pls.target import QUANTITIES as PER_FEATURE
from validation import inputs, real_data
from validation.case import Case, Quantity, Values

ROUNDING = 1e-9, "another algorithm's rounding"
QUANTITIES = (
    Quantity("coefficients", "pls::plsr", *ROUNDING),
    Quantity("variance_by_component", "pls::explvar", *ROUNDING),
    Quantity("target_loadings", "pls::plsr, crossprod", *ROUNDING),
    *(Quantity(name, "pls::plsr, by definition", *ROUNDING) for name in PER_FEATURE),
    Quantity("split_errors", "sample, pls::plsr, predict", *ROUNDING),
    Quantity("q2", "pls::plsr, predict", *ROUNDING),
    Quantity("component_rule", "median", 1e-15, "counts and their shares"),
    Quantity("bands", "median, quantile(type = 3)", *ROUNDING),
)
SETTINGS = ("max_components", "scale", "loss", "n_splits", "calibration_fraction", "seed")


def ask() -> tuple[Floats, Floats]:
    table, blocks = real_data.ask()
    return table[blocks["lipoproteins"]].to_numpy(), table["HOMA_IR"].to_numpy()


def given(load: Callable[[], tuple[Floats, Floats]], most: int, scale: bool, loss: str) -> Values:
    x, y = load()
    return {"x": x, "y": y} | dict(zip(SETTINGS, (most, scale, loss, 20, 0.7, 3), strict=True))


def ours(values: Values) -> Values:
    x, y, counts = values["x"], values["y"], range(1, values["max_components"] + 1)
    whole = [TargetProjection(count, scale=values["scale"]).fit(x, y) for count in counts]
    validated = TargetProjectionCV(bands=True, **{n: values[n] for n in SETTINGS}).fit(x, y)

    def by_count(attribute: str) -> Floats:
        return np.transpose([getattr(model, attribute) for model in whole])

    return {
        **{name: by_count(f"{name}_") for name in PER_FEATURE},
        "coefficients": by_count("coef_"),
        "target_loadings": by_count("loadings_"),
        "variance_by_component": [*whole[-1].r2_y_by_component_, *whole[-1].r2_x_by_component_],
        "split_errors": validated.cv_errors_,
        "q2": validated.q2_,
        "component_rule": [validated.n_components_, *validated.fractions_],
        "bands": np.vstack([validated.bands_[name] for name in PER_FEATURE[1:]]),
    }


# Each with the most components that its rank allows, up to 8.
SOURCES = {
    "gasoline": (functools.partial(inputs.package_data, "gasoline"), 8),
    "yarn": (functools.partial(inputs.package_data, "yarn"), 8),
    "ASK": (ask, 8),
} | {
    kind: (functools.partial(inputs.hard, kind), {"rank-deficient": 3, "tiny": 3}.get(kind, 8))
    for kind in inputs.HARD
}

CASES = [
    Case(
        f"{name}, {'scaled' if scale else 'unscaled'}, {loss}",
        "pls",
        functools.partial(given, load, most, scale, loss),
        ours,
        QUANTITIES,
        real_data=name == "ASK",
    )
    for name, (load, most) in SOURCES.items()
    for scale, loss in ((False, "rmsep"), (True, "rmsep"), (True, "mae"))
]
