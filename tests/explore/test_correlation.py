import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyhoma import DataError, correlations, simulate_cohorts
from pyhoma.explore import pairwise
from pyhoma.explore.correlation import clustered
from validation import real_data
from validation.gaps import with_gaps


def table_with_gaps(seed=0):
    values = np.random.default_rng(seed).integers(0, 9, (30, 5)).astype(float)
    values[:, 2:] = with_gaps(values[:, 2:], 0.15, seed)
    return pd.DataFrame(values, columns=list("abcde"))


@pytest.mark.parametrize(
    ("covariates", "theirs"), [((), "HOMA.ir_"), ("BMI.kg.m2", "HOMA.ir_BMI.adj.partial_")]
)
def test_metahit_equals_its_authors_spearman_coefficients(shared, covariates, theirs):
    table, names = real_data.metahit()
    file = shared / "data/metahit/individual_metabolites.txt"
    published = pd.read_csv(file, sep="\t", index_col=0).loc[names]
    ours = correlations(
        table, columns=names, against="Homa.IR", method="spearman", covariates=covariates
    ).pairs
    assert len(ours) == 325
    np.testing.assert_allclose(ours["r"], published[theirs + "estimate"], rtol=0, atol=1e-10)
    np.testing.assert_allclose(ours["p_value"], published[theirs + "p.value"], rtol=1e-8)


@given(st.integers(0, 1000), st.sampled_from(["pearson", "spearman"]), st.sampled_from("ad"))
def test_a_pair_does_not_depend_on_the_other_columns(seed, method, against):
    table = table_with_gaps(seed)
    whole = correlations(table, method=method, covariates="e").matrix
    one = correlations(table.iloc[:, ::-1], method=method, covariates="e", against=against).matrix
    np.testing.assert_allclose(one[against], whole.loc[one.index, against], atol=1e-12)
    np.testing.assert_allclose(whole, whole.T, atol=1e-12)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_undefined_pairs_and_missing_rows_are_counted(method):
    table = table_with_gaps().assign(flat=0.1, empty=np.nan, copy=lambda t: 3 * t["b"])
    result = correlations(table, against="a", covariates="b", method=method)
    pairs = result.pairs.set_index("column")
    assert list(pairs.index[pairs["r"].isna()]) == ["flat", "empty", "copy"]
    assert pairs["n_missing"].to_dict() == table[pairs.index].isna().sum().to_dict()
    assert "Undefined" in result.summary()


def test_a_covariate_given_twice_over_counts_once():
    table = table_with_gaps().assign(twice=lambda t: 2 * t["b"])
    once, twice = (
        correlations(table, columns=["a", "c"], covariates=covariates).pairs
        for covariates in (["b"], ["b", "twice"])
    )
    pd.testing.assert_frame_equal(once, twice)


def test_defaults_say_what_they_left_out_and_provenance_repeats_them():
    table = simulate_cohorts().train
    result = correlations(table, against="HOMA_IR", covariates="Sex", log="Alanine:Glycine")
    assert "Excluded 2 variables (ID and Family): not numeric." in result.findings()
    assert "detection limit" in result.summary()
    again = correlations(table, **result.provenance.settings)
    pd.testing.assert_frame_equal(again.pairs, result.pairs)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"columns": "Age"}, "two columns"),
        ({"columns": ["Age", "Sex"]}, "'Sex'"),
        ({"against": "Age", "covariates": "Age"}, "'Age'"),
        ({"covariates": "ID"}, "Is it an ID"),
        ({"method": "kendall"}, "method"),
    ],
)
def test_bad_choices_are_refused(keywords, message):
    with pytest.raises(DataError, match=message):
        correlations(simulate_cohorts().train, **keywords)


def test_an_undeclared_code_is_refused():
    with pytest.raises(DataError, match=r"'a'.*-99.*looks like a code"):
        correlations(table_with_gaps().replace({"a": {0: -99}}))


def test_columns_may_be_labelled_by_numbers():
    table = pd.DataFrame({0: [1, 2, 4, 3, 8], 1: [3, 1, 2, 6, 7], 2: list("aabab")})
    assert list(correlations(table, covariates="2").matrix) == ["0", "1"]


def test_many_columns_and_covariates_give_the_same_pairs_in_blocks():
    values = np.random.default_rng(1).normal(size=(60, 320))
    values[:, :310] = with_gaps(values[:, :310], 0.05)
    table = pd.DataFrame(values).add_prefix("x")
    whole = correlations(table, covariates="x310:x319").matrix
    last = correlations(table, covariates="x310:x319", against="x309").matrix["x309"]
    np.testing.assert_allclose(whole["x309"].iloc[:-1], last, atol=1e-12)


def test_too_many_pairs_are_refused():
    with pytest.raises(DataError, match="set against"):
        correlations(pd.DataFrame(np.zeros((3, 6000))).add_prefix("x"))


def test_clustering_puts_correlated_columns_side_by_side():
    rng = np.random.default_rng(0)
    values = np.tile(rng.normal(size=(80, 3)), 4) + rng.normal(size=(80, 12)) / 2
    matrix = correlations(pd.DataFrame(values).assign(flat=1.0)).matrix
    ordered = clustered(matrix)
    kinds = [int(name) % 3 for name in ordered if name != "flat"]
    assert np.count_nonzero(np.diff(kinds)) == 2
    pd.testing.assert_frame_equal(ordered.loc[matrix.index, matrix.columns], matrix)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_hundreds_of_dummies_take_out_each_level_s_mean(method):
    rng = np.random.default_rng(0)
    level = np.arange(900) % 300
    pair = pd.DataFrame(rng.normal(size=(900, 2)) + rng.normal(size=(300, 1))[level]).add_prefix(
        "x"
    )
    table = pair.join(pd.get_dummies(level, dtype=float).add_prefix("d"))
    found = correlations(table, covariates="d*", method=method).pairs
    pair = pair.rank() if method == "spearman" else pair
    within = pair - pair.groupby(level).transform("mean")
    assert found["r"].item() == pytest.approx(within["x0"].corr(within["x1"]))


@pytest.mark.parametrize("ranks", [False, True])
def test_a_covariate_with_many_levels_is_not_swept_out_level_by_level(monkeypatch, ranks):
    random = np.random.default_rng(1)
    school, sex = random.integers(30, size=120), random.integers(2, size=120)
    of_school = random.normal(size=30)[school]
    z = np.column_stack([sex, of_school, random.normal(size=120), np.eye(30)[school, 1:] * 3 - 1])
    values = with_gaps(random.normal(size=(120, 5)).round(1) + of_school[:, None], 0.1, 1)
    values[school == 3, 0], values[:, 1], values[:, 2] = np.nan, np.nan, of_school
    x, y = values[:, :4], values[:, 3:]
    with monkeypatch.context() as patch:
        patch.setattr(pairwise, "_MANY_DUMMIES", 100)
        expected = pairwise.correlate(x, y, z, ranks=ranks)
    monkeypatch.delattr(pairwise, "_sweep")
    found = pairwise.correlate(x, y, z, ranks=ranks)
    np.testing.assert_allclose(found.r, expected.r, atol=1e-10)
    np.testing.assert_array_equal(found.n, expected.n)
    np.testing.assert_array_equal(found.df[found.n > 0], expected.df[found.n > 0])
