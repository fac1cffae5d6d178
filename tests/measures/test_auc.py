import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.metrics import roc_curve

from pyhoma import DataError, cv_auc, roc
from pyhoma.measures.auc import compare_auc
from pyhoma.measures.curves import roc_band
from r_bridge import cvauc

pytestmark = pytest.mark.usefixtures("r")

CLASSES = [0, 0, 0, 1, 1, 1]
SCORES = [1, 2, 4, 3, 5, 6]
WORDS = ["low"] * 3 + ["high"] * 3
EACH_FUNCTION = pytest.mark.parametrize(
    "auc_of",
    [
        roc,
        lambda labels, scores, **options: cv_auc(labels, scores, [1] * 6, **options),
        lambda labels, scores, **options: compare_auc(labels, scores, SCORES, **options),
    ],
    ids=["roc", "cv_auc", "compare_auc"],
)


@EACH_FUNCTION
def test_the_direction_is_never_guessed(auc_of):
    assert auc_of(CLASSES, [6, 5, 3, 4, 2, 1]).auc == pytest.approx(1 / 9)


@EACH_FUNCTION
def test_text_labels_need_the_positive_one(auc_of):
    with pytest.raises(DataError, match="positive"):
        auc_of(WORDS, SCORES)
    result = auc_of(WORDS, SCORES, positive="high")
    assert result.auc == pytest.approx(8 / 9)
    assert "0.889" in result.summary()
    assert result.provenance.settings == {"positive": "high", "level": 0.95}
    assert {"R", "pROC", "cvAUC", "numpy"} <= set(result.provenance.versions)
    assert result.provenance.input_hash != auc_of(CLASSES, [0, *SCORES[1:]]).provenance.input_hash


@EACH_FUNCTION
@pytest.mark.parametrize(
    ("labels", "scores", "message"),
    [
        (CLASSES, [1, 2, np.nan, 3, 5, 6], "1 missing or infinite, the first at position 2"),
        (CLASSES, [1, 2, None, 3, 5, 6], "position 2"),
        (CLASSES, pd.array([1, 2, None, 3, 5, 6], dtype="Int64"), "position 2"),
        (CLASSES, [1, 2, 4, 3, 5, np.inf], "position 5"),
        (CLASSES, SCORES[1:], "5,"),
        (CLASSES, np.ones((6, 2)), "6, 2"),
        (CLASSES, WORDS, "numbers"),
        ([0, 0, 0, 0, 0, 1], SCORES, "two rows or more"),
        (pd.Series(CLASSES), pd.Series(SCORES).sort_values(), "indexes"),
    ],
)
def test_no_row_is_dropped_or_matched_wrongly(auc_of, labels, scores, message):
    with pytest.raises(DataError, match=message):
        auc_of(labels, scores)


@EACH_FUNCTION
def test_a_level_in_per_cent_is_refused(auc_of):
    with pytest.raises(DataError, match="between 0 and 1"):
        auc_of(CLASSES, SCORES, level=95)


def test_complete_separation_is_not_certainty():
    result = roc(CLASSES, range(6))
    assert (result.auc, result.upper, result.method) == (1, 1, "exact bound")
    assert result.lower**3 == pytest.approx(0.025)
    assert roc(CLASSES, range(6), positive=0).upper == pytest.approx(1 - result.lower)


def test_repeats_do_not_shrink_the_standard_error():
    labels, folds = np.arange(40) % 2, np.arange(40) // 8
    scores = labels + np.random.default_rng(1).normal(size=40)
    once = cv_auc(labels, scores, folds)
    repeated = cv_auc(labels, np.tile(scores, (10, 1)), np.tile(folds, (10, 1)))
    assert (repeated.auc, repeated.se) == pytest.approx((once.auc, once.se))
    assert (repeated.lower, repeated.upper) == pytest.approx((once.lower, once.upper))
    assert len(repeated.repeats) == 10
    assert not repeated.ties


def test_each_repeat_has_its_own_folds():
    labels, scores = [0, 1, 0, 1], [1, 2, 3, 4]
    result = cv_auc(labels, [scores, scores], [["a", "a", "b", "b"], ["a", "b", "b", "a"]])
    assert result.repeats["auc"].tolist() == [1, 0.5]
    assert result.auc == 0.75


def test_tied_scores_count_half_in_the_interval():
    labels = np.repeat([0, 1], 20)
    scores = np.where(np.arange(40) % 20 < 15, labels, 1 - labels)
    result = cv_auc(labels, scores, np.arange(40) % 5)
    assert (result.auc, result.ties) == (0.75, True)
    assert result.se == pytest.approx(0.068, abs=5e-4)
    assert cvauc.cv_auc(labels, scores, np.arange(40) % 5).se == pytest.approx(0.119, abs=5e-4)
    assert "tied" in result.summary()
    assert roc(labels, scores).se == pytest.approx(0.070, abs=5e-4)


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        (range(6), "single row.*use roc"),
        ([1, 1, 7, 1, 1, 1], "Fold 7 has only one class"),
        (["a", "a", "b", "b", "b", "b"], "Fold a has only one class"),
        ([1, 2, np.nan, 1, 2, 1], "folds: 1 missing"),
        (pd.Series(["a", "b", None, "a", "b", "a"]), "folds"),
        ([1, 2], "a value per label"),
    ],
)
def test_folds_without_an_auc_are_refused(folds, message):
    with pytest.raises(DataError, match=message):
        cv_auc(CLASSES, SCORES, folds)


@given(st.lists(st.integers(-5, 5), min_size=4, max_size=30))
def test_only_the_order_of_scores_matters(scores):
    labels = np.arange(len(scores)) % 2
    result = roc(labels, scores)
    flipped = roc(labels[::-1], -np.exp(scores[::-1]))
    assert (result.auc, result.lower) == pytest.approx((1 - flipped.auc, 1 - flipped.upper))
    assert np.trapezoid(result.curve["sensitivity"], 1 - result.curve["specificity"]) == (
        pytest.approx(result.auc)
    )
    limits = result.band[["lower", "sensitivity", "upper"]].to_numpy()
    assert (np.diff(limits, axis=0) >= 0).all()
    assert (np.diff(limits, axis=1) >= 0).all()


def test_the_band_covers_the_true_curve():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], 60)
    covered = []
    for _ in range(300):
        false, true, _ = roc_curve(labels, labels + rng.normal(size=120))
        curve = pd.DataFrame({"specificity": 1 - false, "sensitivity": true})
        band = roc_band(curve, 60, 60, 0.95).iloc[10:91:10]
        truth = norm.sf(norm.ppf(band["specificity"]) - 1)
        covered.append((band["lower"] <= truth) & (truth <= band["upper"]))
    assert 0.93 < np.mean(covered) < 0.98


def test_stacked_copies_are_repeats_unless_the_score_is_coarse():
    labels, folds = np.arange(40) % 2, np.arange(40) // 8
    scores = labels + np.random.default_rng(1).normal(size=40)
    once = cv_auc(labels, scores, folds)
    for shape in (10, (10, 1)):
        stacked = cv_auc(*(np.tile(column, shape) for column in (labels, scores, folds)))
        assert (len(stacked.repeats), stacked.se) == (10, pytest.approx(once.se))
    assert len(cv_auc(labels, np.arange(40) % 4, folds).repeats) == 1


@pytest.mark.parametrize(
    "scores", [pd.Series(list("124356"), dtype=object), np.ma.masked_equal([1, 2, 4, 3, 5, 6], 4)]
)
def test_text_and_masked_cells_are_no_scores(scores):
    with pytest.raises(DataError, match=r"is text|1 missing"):
        roc(CLASSES, scores)


def test_a_table_of_repeats_must_have_the_labels_rows():
    labels, repeats = pd.Series(CLASSES), pd.DataFrame([SCORES, SCORES])
    assert cv_auc(labels, repeats, [1] * 6).auc == pytest.approx(8 / 9)
    with pytest.raises(DataError, match="indexes of the inputs differ"):
        cv_auc(labels, repeats.iloc[:, ::-1], [1] * 6)
