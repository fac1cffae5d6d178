import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyhoma import DataError, pca, simulate_cohorts
from pyhoma.report.plots import plot_pca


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


def test_scores_are_coloured_by_a_column_that_stays_out_of_the_components():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3))).add_prefix("x")
    table = table.assign(batch=np.arange(40) % 3).set_axis([0] * 40)
    table.iloc[0, 0] = np.nan
    result = pca(table, by="batch")
    assert list(result.loadings.index) == ["x0", "x1", "x2"]
    drawn = ~np.isnan(plot_pca(result).lines[0].get_xdata())
    assert list(drawn) == list(table["batch"].iloc[1:] == 0)
    assert list(plot_pca(result, by="x1").collections[0].get_array()) == list(table["x1"].iloc[1:])


def test_a_plot_takes_more_batches_than_a_legend_could_list():
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(140, 3)), columns=list("abc"))
    ax = plot_pca(pca(table.assign(plate=[f"p{i // 2}" for i in range(140)]), by="plate"))
    assert ax.get_legend() is None
    assert sum(np.isfinite(line.get_xdata()).sum() for line in ax.lines) == 140
