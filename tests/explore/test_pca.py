import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyhoma import DataError, pca, simulate_cohorts


def two_factors(seed=0, shape=(60, 8), noise=0.1):
    rng = np.random.default_rng(seed)
    values = rng.normal(rng.normal(size=(shape[0], 2)) @ rng.normal(size=(2, shape[1])), noise)
    return pd.DataFrame(values).add_prefix("x")


@given(st.integers(0, 1000), st.sampled_from([(60, 8), (8, 40)]))
def test_scores_do_not_depend_on_column_order_or_units(seed, shape):
    table = two_factors(seed, shape)
    changed = (table * np.logspace(-6, 6, shape[1])).iloc[:, ::-1]
    np.testing.assert_allclose(pca(changed).scores, pca(table).scores, atol=1e-8)


def test_each_distance_finds_its_kind_of_outlier():
    table = two_factors()
    table.iloc[0] *= 8 / np.abs(table.iloc[0] / table.std()).max()
    table.iloc[1, 0] += table["x0"].std()
    found = pca(table, n_components=2).distances
    assert found.score.argmax() == 0
    assert found.score[0] > found.score_limit > found.score[1]
    assert found.orthogonal[1] > found.orthogonal_limit


def test_components_stop_at_the_rank_and_rounding_makes_no_outliers():
    result = pca(two_factors(noise=0))
    assert list(result.scores) == ["PC1", "PC2"]
    assert not result.distances.orthogonal.any()
    assert "rank 2" in result.summary()


def test_incomplete_rows_are_counted_or_imputed():
    table = simulate_cohorts().train
    complete, imputed = (pca(table, columns="Alanine:TG 54:6", impute=i) for i in (False, True))
    (omission,) = complete.provenance.left_out
    assert len(omission.names) == 236 - len(complete.scores) == table.isna().any(axis=1).sum()
    assert len(imputed.participant_tables()["scores"]) == 236
    assert max(map(len, imputed.tables().values())) == 40


def test_too_few_complete_rows_is_an_error():
    with pytest.raises(DataError, match="Set impute"):
        pca(pd.DataFrame({"a": [1, 2, None, None], "b": [None, None, 3, 4]}))
