"""The study on the Active Smarter Kids data, against mvpa 0.2.2."""

import json

import numpy as np
import pandas as pd
import pytest

import pyhoma
from validation import real_data


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads((shared / "reference" / "mvpa-0.2.2.json").read_text())


@pytest.fixture(scope="module")
def paper(shared):
    table, blocks = real_data.ask()
    features = blocks.pop("lipoproteins")
    covariates = {"Age": "Age", "Sex": "Sex", **blocks}
    return pyhoma.net_associations(
        table, outcome="HOMA_IR", features=features, covariates=covariates, seed=55
    )


def case_study():
    table, blocks = real_data.ask()
    covariates = {"Age": "Age", "Sex": "Sex", "lipoproteins": blocks.pop("lipoproteins")}
    return pyhoma.net_associations(
        table,
        outcome="HOMA_IR",
        features=[*blocks["adiposity"], *blocks["activity"]],
        covariates=covariates,
        adjustments=[list(covariates)[:count] for count in range(4)],
        seed=55,
    )


def assert_model_matches(model, record):
    def close(ours, theirs):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)

    assert model.n_components == record["n_components"]
    curve = model.components.head(len(record["median_cost"]))
    assert curve["fraction"][1:].tolist() == record["fractions"]
    close(curve["median_error"], record["median_cost"])
    close(model.r2, sum(record["r2_y_by_component"]))
    close(model.score[:5], record["first_five_target_scores"])
    names = ("selectivity_ratio", "selectivity_fraction", "multivariate_correlation")
    expected = {name: record[name] for name in names} | {
        f"selectivity_fraction_{end}": values
        for end, values in record["resampled_selectivity_fraction"].items()
    }
    close(model.features[list(expected)], pd.DataFrame(expected).loc[model.features.index])


def assert_stage_matches(stage, record):
    assert_model_matches(stage.model, record.get("model", record))
    if "variance_shares" in record:
        partition = stage.partition.rename(index=lambda name: name.removesuffix(" score"))
        expected = pd.DataFrame(record["variance_shares"])
        np.testing.assert_allclose(partition.loc[expected.index], expected, rtol=0, atol=1e-9)


def test_the_papers_study_equals_mvpa(paper, reference):
    records = reference["net_association_study"]
    for name, block in paper.blocks.items():
        assert_model_matches(block.model, records[f"{name}_block"])
    for stage in paper.stages.values():
        assert_stage_matches(stage, records["_".join(stage.covariates).lower()])
    assert_stage_matches(paper.leftover.stage, records["residual_covariate_check"])


def test_the_papers_scores_pass_both_checks(paper):
    assert paper.whole_block.agrees
    assert paper.leftover.agrees
    assert "Caution" not in paper.summary()


def test_the_case_study_equals_mvpa_and_shows_its_coin_toss(reference):
    study = case_study()
    records = reference["software_paper_case_study"]
    assert_model_matches(study.blocks["lipoproteins"].model, records["lipoprotein_block"])
    for stage in study.stages.values():
        assert_stage_matches(stage, records["_".join(stage.covariates).lower() or "unadjusted"])
    assert_stage_matches(study.leftover.stage, records["all_variables"])
    shares = study.stages["Age"].model.components["count_share"]
    assert 0.25 < shares[6] < 0.75
    assert 0.25 < shares[7] < 0.75
    assert "Another seed may choose another component count" in study.summary()
