"""Covariate projection against least squares, on the rows fitted and on new ones."""

import functools

import numpy as np

from pyhoma.arrays import Floats
from pyhoma.models.covariate_projection import CovariateProjection
from validation import inputs, real_data
from validation.case import Case, Quantity, Values


def quantities(tolerance: float, reason: str) -> tuple[Quantity, ...]:
    functions = {
        "residuals": "lm",
        "qr_residuals": "qr.resid",
        "new_rows": "predict.lm",
        "variance_partition": "anova",
    }
    return tuple(
        Quantity(name, function, tolerance, reason) for name, function in functions.items()
    )


def ours(given: Values) -> Values:
    n_covariates, n_fitted = given["z"].shape[1], given["n_fitted"]
    table = np.hstack([given["z"], given["x"]])
    projection = CovariateProjection(
        range(n_covariates), categorical=np.flatnonzero(given["coded"])
    ).fit(table[:n_fitted])
    adjusted = projection.transform(table)[:, n_covariates:]
    return {
        "residuals": adjusted[:n_fitted],
        "qr_residuals": adjusted[:n_fitted],
        "new_rows": adjusted[n_fitted:],
        "variance_partition": projection.variance_partition_.iloc[n_covariates:],
    }


def given(x: Floats, z: Floats, coded: tuple[int, ...] = ()) -> Values:
    return {"x": x, "z": z, "coded": np.isin(range(z.shape[1]), coded), "n_fitted": len(x) - 3}


def hard(kind: str) -> Values:
    x, y = inputs.hard(kind)
    n_covariates = 2 if kind == "tiny" else 5
    noisy = x[:, n_covariates:] + np.random.default_rng(0).normal(size=(len(x), 1))
    return given(np.column_stack([y, noisy]), x[:, :n_covariates])


def categorical() -> Values:
    """Twelve schools, which use up the three districts that they lie in, and a number."""
    x, y = inputs.hard("tied")
    school = np.arange(len(x)) % 12
    return given(x, np.column_stack([school % 2, y, school, school // 4]), coded=(0, 2, 3))


def ask() -> Values:
    table, blocks = real_data.ask()
    covariates = ["Age", "Sex", *blocks["adiposity"], *blocks["activity"]]
    return given(table[["HOMA_IR", *blocks["lipoproteins"]]].values, table[covariates].values)


EXACT = quantities(1e-10, "rounding in two orthogonalisations")
OFFSET = quantities(1e-7, "a mean near 1e8 is stored to 1.5e-8")
CASES = [
    *(
        Case(
            kind,
            "covariate_projection",
            functools.partial(hard, kind),
            ours,
            OFFSET if kind == "offset" else EXACT,
        )
        for kind in inputs.HARD
    ),
    Case("categorical", "covariate_projection", categorical, ours, EXACT),
    Case("ASK", "covariate_projection", ask, ours, EXACT, real_data=True),
]
