from fractions import Fraction

import numpy as np
import pytest

from pyhoma.models.elastic_net.long_sum import long_sum, x87_sum
from r_bridge.rscript import run_script


def weighted_error_rates(n_folds, n_lambdas):
    """What cv.glmnet sums: close to whole numbers, so that ties in rounding are common."""
    rng = np.random.default_rng(n_folds)
    sizes = rng.integers(20, 24, size=(n_folds, 1))
    return rng.integers(0, 12, size=(n_folds, n_lambdas)) / (sizes - 1) * sizes


def in_64_bits(column):
    total = Fraction()
    for value in column:
        total += Fraction(value)
        exponent = total.numerator.bit_length() - total.denominator.bit_length() + 1
        unit = Fraction(2) ** (exponent - 64)
        total = round(total / unit) * unit
    return float(total)


@pytest.mark.parametrize("spread", [0, 12])
def test_the_sum_without_long_doubles_rounds_as_they_do(spread):
    rng = np.random.default_rng(1)
    values = weighted_error_rates(10, 1000) * 2.0 ** rng.integers(-spread, spread + 1, (10, 1000))
    values[:3, :2] = [[1, 1], [-(2.0**-64), 2.0**-64], [-1, -1]]  # either side of a power of two
    values[3:, :2] = 0
    assert x87_sum(values).tolist() == list(map(in_64_bits, values.T))
    assert (x87_sum(values) != values.sum(axis=0)).any()


def test_an_infinite_loss_stays_infinite():
    assert x87_sum(np.array([[np.inf, 1], [1, 2]])).tolist() == [np.inf, 3]


def test_the_sum_is_that_of_r(r, tmp_path):
    values = weighted_error_rates(10, 2000)
    values.tofile(tmp_path / "in")
    script = "writeBin(apply(matrix(readBin('in', 0, 2e4), ncol = 10), 1, sum), 'out')"
    (tmp_path / "sum.R").write_text(script)
    run_script("sum.R", cwd=tmp_path)
    assert long_sum(values).tolist() == np.fromfile(tmp_path / "out").tolist()
