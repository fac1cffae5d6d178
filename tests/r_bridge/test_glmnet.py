import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from r_bridge import InputError, RWarning
from r_bridge.glmnet import Glmnet

pytestmark = pytest.mark.usefixtures("r")

X = pd.DataFrame({"a": range(1, 9), "b": [2, 1, 4, 3, 7, 5, 6, 9]}, dtype=float)
Y = np.array([10, 14, 19, 30, 33, 45, 47, 62.0])
G = np.array([0, 0, 1, 0, 1, 0, 1, 1])


def test_the_gaussian_penalty_is_glmnets_not_scikit_learns():
    net = Glmnet(X, Y, alpha=0.5)
    assert net.fit(1, threshold=1e-14).at(1)[1] == pytest.approx([6.390, 0.481], abs=5e-4)
    # glmnet's default threshold stops a little short of that.
    assert net.fit(1).at(1)[1] == pytest.approx([6.395, 0.477], abs=5e-4)


def test_penalty_factors_match_columns_by_name():
    for factors in (pd.Series({"b": 0, "a": 1}), {"b": 0, "a": 1}, pd.Series([1, 0])):
        assert Glmnet(X, Y, penalty_factors=factors).path().nonzero(1e3) == ["b"]
    with pytest.raises(InputError, match="each column once"):
        Glmnet(X, Y, lower_limits=pd.Series({"a": 0, "c": 0}))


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
        ({"family": "pois"}, "family must be"),
        ({"family": "poisson", "y": -Y}, "holds counts"),
        ({"family": "cox"}, "8 pairs of time and event"),
        ({"family": "cox", "y": np.c_[G, Y]}, "event is 1"),
        ({"family": "cox", "y": np.c_[Y - 10, G]}, "Row 1 is followed from 0 to 0"),
        ({"family": "cox", "y": np.c_[Y, 0 * G]}, "no event"),
        ({"family": "multinomial", "y": [*"aabbcc", "c", None]}, "no label in row 8"),
        ({"x": sparse.csr_array(X.replace(9, np.inf))}, "Column 2 holds inf in row 8"),
        ({"weights": -Y}, "from 0 up"),
        ({"offset": [1, 2]}, "offset has the shape"),
        ({"exclude": ["c"]}, "no column's name"),
        ({"lower_limits": [-1, -1, -1]}, "one number or 2"),
        ({"cox_ties": "efron"}, "only to the family cox"),
        ({"nlambda": 2.5}, "whole number"),
        ({"control": {"fdevv": 0}}, "got 'fdevv'"),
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


def test_a_prediction_needs_what_the_fit_had():
    with pytest.raises(InputError, match="offset"):
        Glmnet(X, Y, offset=G).path().predict(X, 1)
    plain = Glmnet(X, Y).path()
    for wrong in ({"offset": G}, {"gamma": 0.5}, {"type": "class"}):
        with pytest.raises(InputError):
            plain.predict(X, 1, **wrong)


def test_columns_go_by_name():
    assert Glmnet(X, Y, exclude=["a"]).path().nonzero(0.1) == ["b"]
    assert list(Glmnet(X, Y).path().coef(1).index) == ["(Intercept)", "a", "b"]
    time = [5, 8, 3, 7, 2, 6, 4, 1]
    by_name = Glmnet(X, pd.DataFrame({"Status": G, "time": time}), family="cox").fit(0.1)
    assert by_name.coef(0.1).equals(Glmnet(X, np.c_[time, G], family="cox").fit(0.1).coef(0.1))


def test_control_lasts_for_one_fit():
    assert len(Glmnet(X, Y, control={"fdev": 0, "devmax": 1}).path().lambdas) == 100
    assert len(Glmnet(X, Y).path().lambdas) < 100
