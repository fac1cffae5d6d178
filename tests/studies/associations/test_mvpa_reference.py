"""Every record of what mvpa 0.2.2 returns on the ASK data."""

import json

import numpy as np
import pytest

from pyhoma import CovariateProjection, RRandom
from pyhoma.models.pls.fit import fit_validated
from pyhoma.models.pls.settings import ModelSettings
from pyhoma.resampling import monte_carlo_splits
from validation import real_data

RAW = "raw_data_scaled_per_split_mae"


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads((shared / "reference" / "mvpa-0.2.2.json").read_text())


def standardised(table):
    return (table - table.mean()) / table.std()


def assert_same(ours, theirs, name):
    theirs = list(theirs.values()) if isinstance(theirs, dict) else theirs
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9, err_msg=name)


def check_model(table, record):
    """Compare every number of the record, and give the target scores."""
    given = record["settings"]
    settings = ModelSettings(
        max_components=given["max_components"],
        threshold=given["threshold"],
        scale=given["scale_within_split"],
        loss=given["cost"],
    )
    x, y = table[given["predictors"]].to_numpy(), table[given["response"]].to_numpy()
    splits = monte_carlo_splits(
        RRandom(given["seed"]), len(y), given["repetitions"], given["calibration_fraction"]
    )
    validated = fit_validated(x, y, splits, settings, per_split=True)
    model, validation = validated.target, validated.validation
    assert model.n_components == record["n_components"]
    assert validation.fractions.tolist() == record["fractions"]
    ours = {
        "median_cost": validation.medians,
        "first_three_cost_rows": validation.errors[:3],
        "r2_y_by_component": model.r2_y_by_component,
        "r2_x_by_component": model.r2_x_by_component,
        "r2_x_target": model.r2_x_target,
        "first_five_target_scores": model.scores[:5],
        "target_weights": model.weights,
        "target_loadings": model.loadings,
        "explained_variance": model.explained_variance,
        "selectivity_ratio": model.values.selectivity_ratio,
        "selectivity_fraction": model.values.selectivity_fraction,
        "multivariate_correlation": model.values.multivariate_correlation,
        "multivariate_covariance": model.values.multivariate_covariance,
    }
    apart = {"settings", "n_components", "fractions", "resampled_selectivity_fraction"}
    for name in record.keys() - apart:
        assert_same(ours[name], record[name], name)
    spread = validated.per_split.band("selectivity_fraction")
    for name, theirs in record["resampled_selectivity_fraction"].items():
        assert_same(getattr(spread, name), theirs, name)
    return model.scores


def check_stage(table, record):
    projection = CovariateProjection(record["covariates"]).set_output(transform="pandas")
    adjusted = projection.fit_transform(table)
    shares = projection.variance_partition_.rename(columns={"residual": "Residual_variance"})
    for name, theirs in record["variance_shares"].items():
        assert_same(shares.loc[list(theirs), name], theirs, name)
    check_model(adjusted, record["model"])


def test_both_studies(reference):
    studies = [
        study for name, study in reference.items() if name != RAW and isinstance(study, dict)
    ]
    assert len(studies) == 2
    for study in studies:
        table = standardised(real_data.ask()[0])
        for name, record in study.items():
            if "covariates" in record:
                check_stage(table, record)
                continue
            scores = check_model(table, record)
            if name.endswith("_block"):
                column = {"lipoprotein_block": "lipoproteins"}.get(
                    name, name.removesuffix("_block")
                )
                table[column] = scores / scores.std(ddof=1)


def test_raw_data_scaled_per_split_with_mae(reference):
    check_model(real_data.ask()[0], reference[RAW])
