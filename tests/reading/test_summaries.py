import numpy as np
import pytest

from pyhoma.reading.summaries import summary_rows


def people(n=60, width=6, seed=0, digits=2):
    return np.random.default_rng(seed).lognormal(2, 0.4, (n, width)).round(digits)


def found(*parts, **keywords):
    return np.flatnonzero(summary_rows(np.vstack(parts), **keywords)).tolist()


@pytest.mark.parametrize("statistic", [np.nansum, np.nanmean])
@pytest.mark.parametrize("at", [0, 17, 60])
@pytest.mark.parametrize("digits", [1, 2, 12])
def test_a_sum_or_mean_is_found_wherever_it_stands(statistic, at, digits):
    x = people(width=8)
    x[3, 2] = np.nan
    assert found(x[:at], statistic(x, axis=0).round(digits), x[at:]) == [at]


def test_a_block_of_statistics():
    x = people()
    block = [x.min(0), x.sum(0), x.mean(0).round(2), x.std(0, ddof=1), np.median(x, 0), x.max(0)]
    assert found(x, *block) == list(range(60, 66))
    assert found(*block, x) == list(range(6))


def test_subtotals():
    x = people()
    a, b = x[:25], x[25:]
    assert found(a, a.sum(0), b, b.sum(0), x.sum(0)) == [25, 61, 62]
    assert found(a.mean(0), a, b.mean(0), b) == [0, 26]
    assert found(x, x[::2].sum(0), x[1::2].sum(0)) == [60, 61]
    sex = np.r_[np.arange(60) % 2, 2, 2]
    assert found(x, x[::2].mean(0), x[1::2].mean(0), categories=[sex]) == [60, 61]


def test_a_sum_and_a_mean_that_were_sorted_in():
    x = people()
    assert found(x[:20], x.mean(0), x[20:30], x.sum(0), x[30:]) == [20, 31]


def test_a_label_alone_is_not_enough():
    assert found(people(), labelled=np.arange(60) > 50) == []


@pytest.mark.parametrize("seed", range(5))
def test_a_closing_mean_that_was_not_kept_up_to_date(seed):
    x, last = people(width=12, seed=seed), np.arange(61) == 60
    assert found(x, x[:45].mean(0), labelled=last) == [60]
    assert found(people(61, 12, seed), labelled=last) == []


def test_a_participant_whose_gaps_hold_means_stays():
    x = people(width=40)
    assert found(x, np.r_[x[0, 0] + 1, x.mean(0)[1:]]) == []


@pytest.mark.parametrize("seed", range(12))
def test_ordinary_tables_have_none(seed):
    random = np.random.default_rng(seed)
    n, width = random.choice([5, 12, 60, 2000]), random.choice([1, 2, 3, 8, 30])
    x = people(n, width, seed, digits=random.choice([0, 1, 6]))
    line = np.outer(np.arange(n + 1 - n % 2), random.uniform(size=width))
    for table in (x, x - x.mean(0), np.repeat(x, 3, axis=0), (x > 7) * 1.0, line):
        assert found(table) == []
