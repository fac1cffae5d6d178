import numpy as np
import pandas as pd
import pytest

from r_bridge import InputError, RWarning
from r_bridge.glmnet import Glmnet

pytestmark = pytest.mark.usefixtures("r")

X = pd.DataFrame({"a": range(1, 9), "b": [2, 1, 4, 3, 7, 5, 6, 9]}, dtype=float)
Y = np.array([10, 14, 19, 30, 33, 45, 47, 62.0])
G = np.array([0, 0, 1, 0, 1, 0, 1, 1])


def simulated(n_rows, n_features, family="gaussian"):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n_rows, n_features))
    y = x[:, 0] + rng.normal(size=n_rows)
    return Glmnet(x, y > 0 if family == "binomial" else y, family=family, alpha=0.5)


def test_the_gaussian_penalty_is_glmnets_not_scikit_learns():
    net = Glmnet(X, Y, alpha=0.5)
    assert net.fit(1, threshold=1e-14).at(1)[1] == pytest.approx([6.390, 0.481], abs=5e-4)
    # glmnet's default threshold stops a little short of that.
    assert net.fit(1).at(1)[1] == pytest.approx([6.395, 0.477], abs=5e-4)


def test_prediction_matches_columns_by_name():
    path = Glmnet(X, Y, alpha=0.5).fit(1, threshold=1e-14)
    swapped = pd.DataFrame({"b": [9], "other": ["text"], "a": [1]})
    assert path.predict(swapped, 1) == pytest.approx([12.24], abs=5e-3)
    with pytest.raises(InputError, match=r"lacks the columns \['b'\]"):
        path.predict(swapped[["a"]], 1)
    with pytest.raises(InputError, match="3 columns; the model has 2"):
        path.predict([[1, 9, 3]], 1)


def test_a_binomial_prediction_is_a_probability_and_glmnets_warning_arrives():
    with pytest.warns(RWarning, match="fewer than 8"):
        path = Glmnet(X, G, family="binomial", alpha=0.5).fit(0.1)
    assert path.predict(X, 0.1)[0] == pytest.approx(0.2066, abs=5e-5)


def test_a_single_unpenalised_column_is_least_squares():
    intercept, (slope,) = Glmnet(X[["a"]], Y).fit(0).at(0)
    assert [slope, intercept] == pytest.approx(np.polyfit(X["a"], Y, 1))


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"x": X.replace(7, np.inf)}, "Column 'b' holds inf in row 5"),
        ({"x": X.replace(3, np.nan).to_numpy()}, "Column 1 holds nan in row 3"),
        ({"x": X.set_axis(["a", "a"], axis=1)}, "same name"),
        ({"x": X["a"]}, "table of rows and columns"),
        ({"x": X * 0}, "every feature is constant"),
        ({"y": Y[1:]}, "give 8 values"),
        ({"y": Y * 0 + 0.1}, "outcome is constant"),
        ({"y": np.where(G, np.inf, Y)}, "y holds inf in row 3"),
        ({"y": np.where(G, "high", "low"), "family": "binomial"}, "1 for the event"),
        ({"y": G + 1, "family": "binomial"}, "1 for the event"),
        ({"y": Y > 60, "family": "binomial"}, "one class has 1 of the 2"),
        ({"family": "poisson"}, "family must be"),
        ({"alpha": 1.5}, "alpha must be"),
        ({"penalty_factors": [1]}, "Give 2 penalty factors"),
        ({"penalty_factors": [0, 0]}, "one must be above 0"),
        ({"penalty_factors": [-1, 1]}, "0 or more"),
    ],
)
def test_bad_input_is_refused(changed, message):
    with pytest.raises(InputError, match=message):
        Glmnet(**{"x": X, "y": Y} | changed)


def test_what_glmnet_would_ignore_or_replace_is_refused():
    with pytest.raises(TypeError, match="l1_ratio"):
        Glmnet(X, Y, l1_ratio=0.5)
    with pytest.raises(InputError, match="got 'auc'"):
        Glmnet(X, Y).cross_validate(np.arange(8) % 3 + 1, "auc")


@pytest.mark.parametrize("folds", [[1, 2] * 4, [0, 1, 2, 3] * 2, [1, 2, 3, 5] * 2, [1, 2, 3]])
def test_bad_folds_are_refused(folds):
    with pytest.raises(InputError, match="folds"):
        Glmnet(X, Y).cross_validate(folds)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("n_features", [10, 55, 90])  # at 55, only the folds are wide
@pytest.mark.parametrize("depth", [0.99, 0.1])
def test_a_cut_path_is_the_start_of_the_whole_one(family, n_features, depth):
    net, folds = simulated(60, n_features, family), np.arange(60) % 3 + 1
    cut, whole = net.path(depth), net.path()
    assert whole.complete and not cut.complete
    assert cut.lambdas[-1] <= depth * cut.lambdas[0]
    assert cut.coefficients == pytest.approx(whole.coefficients[: len(cut.lambdas)], abs=1e-13)
    for cut, whole in zip(net.held_out(folds, depth), net.held_out(folds), strict=True):
        assert cut.links == pytest.approx(whole.links[: len(cut.lambdas)], abs=1e-13)


def test_a_path_that_glmnet_stops_before_the_cut_is_complete():
    path = Glmnet(X, X["a"]).path(0.001)
    assert path.complete and path.lambdas[-1] > 0.01 * path.lambdas[0]
