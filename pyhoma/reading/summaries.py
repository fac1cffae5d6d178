"""Rows that hold sums, means and the like of other rows, known by their values.

A row is taken for one only if its cells agree with that statistic to the digits shown, and a
participant would hardly do so by chance. A label such as 'Total' only lowers that bar.
"""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from pyhoma.arrays import Floats, Ints, Mask

_PROBES = 4  # columns in which rows are screened; those that pass are judged on many more
_JUDGED = 400
_END = 16  # rows at either end of a table that can be a block of statistics
_CHANCE = 1e-4  # that a table's participant is taken for a summary
_BEST = 1e-3  # the least chance that one column can show, so that one column never decides
_LONGEST_BLOCK = 20_000
_MOST_JUDGED = 200  # labelled or large rows
_MOST_VAIN = 12  # rows that pass the screen in vain, after which a search gives up


def summary_rows(
    values: Floats, categories: Sequence[Ints] = (), labelled: Mask | None = None
) -> Mask:
    """The rows of a rows x columns array, with NaN for gaps, that summarise other rows.

    `categories` are codes for each row, such as its sex, by which subtotals may have been taken.
    `labelled` marks rows whose label says Total, Mean or the like.
    """
    height, width = values.shape
    found = np.zeros(height, dtype=bool)
    if height < 3 or not width:
        return found
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", RuntimeWarning)  # Statistics of no values are NaN.
        table = _Table(values, categories)
        if labelled is not None and labelled.any():
            found |= table.labelled(labelled)
        for search in () if table.few else (table.at_the_end, table.after_blocks):
            for direction in (1, -1):
                found[search(np.flatnonzero(~found)[::direction])] = True
        found[[] if table.few else table.anywhere(np.flatnonzero(~found))] = True
    if labelled is not None:  # Below a closing total, a label is enough.
        start = height - int(np.argmin((found | labelled)[::-1]))
        found[start:] = np.logical_or.accumulate(found[start:])
    return found


class _Table:
    def __init__(self, values: Floats, categories: Sequence[Ints]) -> None:
        # The first columns tend to describe people, and tell a row of imputed means from a mean.
        spread = np.linspace(0, values.shape[1] - 1, _JUDGED // 2).astype(int)
        self.columns = np.union1d(spread, np.arange(min(values.shape[1], _JUDGED // 2)))
        self.values, self.categories = values, categories
        rows = np.linspace(0, len(values) - 1, min(30, len(values))).astype(int)
        sample = np.sort(values[np.ix_(rows, self.columns)], axis=0)
        distinct = (np.diff(sample, axis=0) > 0).sum(0)
        # A column that counts the rows is no measurement, and may count a row of totals too.
        start = values[:6, self.columns]
        self.counter = (np.diff(start, axis=0) == 1).all(0) & (len(values) > 6)
        best = np.argsort(np.where(self.counter, 1, -distinct), kind="stable")[: 6 * _PROBES]
        best = best[(distinct[best] > 0) & ~self.counter[best]]
        self.ranked = self.columns[best]
        probes = np.asfortranarray(values[:, self.ranked[:_PROBES]])
        self.few = len(best) < 2  # too few columns for values alone to tell
        self.filled = np.isfinite(probes)
        self.probes = np.where(self.filled, probes, 0)
        steps = np.sort(np.nan_to_num(np.diff(sample[:, best], axis=0)), axis=0)
        # Wide enough for a mean that was rounded to fewer digits than the values have.
        self.units = _last_digit(sample[:, best]).min(0)
        self.all_slack = self.units + 0.6 * steps[len(steps) * 2 // 3]
        self.slack = self.all_slack[:_PROBES]

    def near(self, rows: Ints, sums: Floats, counts: Floats) -> Mask:
        """The screen: whether these rows are about the sums, or the means, in the probes."""
        cells, filled = self.probes[rows], self.filled[rows]
        close = np.abs(cells - sums) <= self.slack * np.sqrt(counts)
        close |= np.abs(cells - sums / counts) <= self.slack
        return (close | ~filled).all(-1) & filled.any(-1) & (counts.max(-1, initial=0) > 1)

    def screen(self, rows: Ints, *, running: bool) -> Ints:
        """`near` for a long table, a probe at a time: against the rows before, or all others.

        Against all others, one of them may be a row of means, which makes their sum too large.
        """
        left = np.arange(len(rows))
        for j, (slack, unit) in enumerate(zip(self.all_slack, self.units, strict=True)):
            if j >= _PROBES and len(left) < 3:  # Coarse values need more columns.
                break
            cells = self.values[:, self.ranked[j]][rows]
            filled = np.isfinite(cells)
            cells = np.where(filled, cells, 0)
            sums, counts = (a.cumsum()[left] if running else a.sum() for a in (cells, filled))
            cells, filled = cells[left], filled[left]
            sums, counts = sums - cells, counts - filled
            means = sums / counts
            gap = np.abs(cells - sums)
            gap = gap if running else np.minimum(gap, np.abs(cells - sums + means))
            gap = np.minimum(gap / np.sqrt(counts), np.abs(cells - means))
            close = gap <= slack
            close[close] = gap[close] <= 0.501 * _last_digit(cells[close]) + unit * (unit < 1)
            left = left[close | ~filled]
            if not len(left):
                break
        return left[self.filled[rows[left]].any(1) & ((left > 2) | (not running))]

    def groups(self, body: Ints) -> Iterator[Ints]:
        """All of the body, then each category's part of it."""
        yield body
        for codes in self.categories:
            own = codes[body]
            yield from (body[own == code] for code in np.unique(own))

    def cells(self, rows: Ints | list[int]) -> Floats:
        cells = self.values[np.ix_(rows, self.columns[~self.counter])]
        return np.where(np.isfinite(cells), cells, np.nan)

    def judge(self, row: int, body: Ints, tries: int) -> bool:
        """Whether the row holds the body's sums or means, beyond the luck of so many tries."""
        if _BEST ** len(self.columns) * tries >= _CHANCE:
            return False
        cells, others = self.cells([row])[0], self.cells(body)
        return _chance(cells, others, _sums_and_means(others)) * tries < _CHANCE

    def at_the_end(self, order: Ints) -> Ints:
        """A closing block: sums or means of all or of a category, and other statistics of all."""
        stop = max(2, len(order) - _END)
        tail = order[stop:]
        passed = np.zeros(len(tail), dtype=bool)
        for own in (np.zeros(len(self.values), dtype=int), *self.categories):
            for code, (sums, counts) in self._totals(own, order).items():
                late = (own[tail] == code)[:, None]
                # What the rows before each of the last ones add up to.
                sums, counts = (
                    (total - np.cumsum((cells[tail] * late)[::-1], axis=0)[::-1])[:, None]
                    for total, cells in ((sums, self.probes), (counts, self.filled))
                )
                passed |= np.triu(self.near(tail, sums, counts)).any(1)
        for start in stop + np.flatnonzero(passed):
            body, block = order[:start], order[start:]
            if self._any_statistic(block[0], body):
                sure = [any(self.judge(r, g, _END) for g in self.groups(body)) for r in block]
                if any(sure):
                    return block[np.array(sure) | [self._any_statistic(r, body) for r in block]]
        return order[:0]

    def _totals(self, codes: Ints, rows: Ints) -> dict[int, tuple[Floats, Floats]]:
        """The probes' sums and counts, by category."""
        own = np.zeros(len(codes), dtype=int)
        own[rows] = codes[rows] + 2  # Code -1 is a category too.
        sums, counts = (
            np.column_stack([np.bincount(own, column) for column in cells.T])
            for cells in (self.probes, self.filled)
        )
        return {n - 2: (sums[n], counts[n]) for n in range(1, len(sums)) if counts[n].any()}

    def _any_statistic(self, row: int, body: Ints, bar: float = 0.01) -> bool:
        cells = self.cells([row])[0]
        if not np.isfinite(cells).any():
            return False
        for group in self.groups(body):
            others = self.cells(group)
            if _chance(cells, others, _sums_and_means(others)) < bar:
                return True
        # A few columns rule out nearly every row, before the costly medians of all.
        some = np.flatnonzero(np.isfinite(cells))[-3:]
        others = self.cells(body)
        for statistic in _OTHERS:
            if _agrees(cells[some], statistic(others[:, some]), others[:, some]).all():
                exact = _agrees(cells, statistic(others), others) | np.isnan(cells)
                if exact.all() and not (others[:, some] == cells[some]).all(1).any():
                    return True
        return False

    def after_blocks(self, order: Ints) -> list[int]:
        """Subtotals, each of the rows since the one before."""
        found, start, reach, vain = list[int](), 0, 256, 0
        while start < len(order) - 2 and vain < _MOST_VAIN:
            rows = order[start : start + reach]
            for at in self.screen(rows, running=True)[: _MOST_VAIN - vain]:
                if self.judge(rows[at], rows[:at], 1 if found else len(order)):
                    found.append(rows[at])
                    start, reach = start + at + 1, 256
                    break
                vain += 1
            else:
                if start + reach >= len(order) or reach >= _LONGEST_BLOCK:
                    break
                reach = _LONGEST_BLOCK
        return found

    def anywhere(self, order: Ints) -> list[int]:
        """Sums or means that sorting has moved among the participants."""
        found: list[int] = []
        for _ in range(2):  # A total hides a mean until it is gone.
            for group in self.groups(order):
                for row in group[self.screen(group, running=False)][:_MOST_VAIN]:
                    body = group[group != row]
                    if self.judge(row, body, len(order)) or self._with_mean(row, body):
                        found.append(row)
            if not found:
                break
            order = np.setdiff1d(order, found)
        return found + self._subtotals(order)

    def _with_mean(self, row: int, body: Ints) -> bool:
        cells, filled = self.probes[body], self.filled[body]
        gap = np.abs(cells - cells.sum(0) / filled.sum(0)) / self.slack
        return len(body) > 3 and self.judge(row, np.delete(body, gap.sum(1).argmin()), len(body))

    def _subtotals(self, order: Ints) -> list[int]:
        """Rows far above the rest that add up to its total, once or, with a grand total, twice."""
        whole = len(order) == len(self.probes)
        cells = np.abs(self.probes if whole else self.probes[order])
        filled = self.filled if whole else self.filled[order]
        usual = np.median(cells[:: 1 + len(cells) // 1000], axis=0)
        large = ((cells > 3 * usual) | ~filled).all(1) & filled.any(1)
        if not large.any():
            return []
        rows = order[large][np.argsort(-(cells[large] / cells.mean(0)).sum(1))][:_MOST_JUDGED]
        taken = self.probes[rows].cumsum(0)
        for times in (1, 2):
            rest = self.probes[order].sum(0) - taken
            close = np.abs(taken / times - rest) <= self.slack * np.sqrt(len(order))
            for count in np.flatnonzero(close.all(1))[:3] + 1:
                others = self.cells(np.setdiff1d(order, rows[:count]))
                total = self.cells(rows[:count]).sum(0) / times
                if _chance(total, others, _sums_and_means(others)[:1]) * len(order) < _CHANCE:
                    return rows[:count].tolist()
        return []

    def labelled(self, marked: Mask) -> Mask:
        """Those of the marked rows whose values bear the label out, or that have no values."""
        found, body = np.zeros(len(marked), dtype=bool), np.flatnonzero(~marked)
        if len(body) < 2:
            return found
        others = self.cells(body)
        high, rows = np.nanmax(others, axis=0), np.flatnonzero(marked)
        for before, row in zip([-1, *rows], rows[:_MOST_JUDGED], strict=False):
            cells, block = self.cells([row])[0], self.cells(np.arange(before + 1, row))
            filled = np.isfinite(cells)
            # A total that was not kept up to date is still beyond any participant.
            stale = filled.any() and np.mean((cells > 2 * high)[filled] & (high > 0)[filled]) > 0.7
            agreed = any(
                (_agrees(cells, target, part, rows) | ~filled).all()
                for part in (others, block)
                for target, rows in _sums_and_means(part)
            )
            stale |= len(rows) <= 3 and marked[row:].all() and _central(cells, others)
            found[row] = stale or agreed or self._any_statistic(row, body)
        return found


def _central(cells: Floats, body: Floats) -> bool:
    """Whether a row is much nearer the centre than any participant, as a mean of most is."""
    z = (np.vstack([cells, body]) - np.nanmean(body, axis=0)) / _deviation(body)
    z = z[:, np.isfinite(z[0])]
    distance = np.sqrt(np.nanmean(z**2, axis=1))
    whole = np.isfinite(z[1:]).mean(1) > 0.8
    return bool(z.shape[1] >= 5 and distance[0] < 0.5 * distance[1:][whole].min(initial=0.6))


def _deviation(body: Floats, lost: int = 1) -> Floats:
    return np.nanstd(body, axis=0, ddof=lost)


def _count(body: Floats) -> Floats:
    return np.isfinite(body).sum(0).astype(float)


_OTHERS = (
    lambda body: np.nanmedian(body, axis=0),
    lambda body: np.nanmin(body, axis=0),
    lambda body: np.nanmax(body, axis=0),
    lambda body: np.nanquantile(body, 0.25, axis=0),
    lambda body: np.nanquantile(body, 0.75, axis=0),
    _count,
    _deviation,
    lambda body: _deviation(body, 0),
    lambda body: _deviation(body) ** 2,
    lambda body: _deviation(body) / np.sqrt(_count(body)),
    lambda body: _deviation(body) / np.nanmean(body, axis=0),
    lambda body: _deviation(body) / np.nanmean(body, axis=0) * 100,
)


def _sums_and_means(body: Floats) -> list[tuple[Floats, Floats]]:
    """Each with how far the rounding of the body's cells can move it, in their last digit."""
    sums, counts = np.nansum(body, axis=0), _count(body)
    return [(sums, np.sqrt(counts)), (sums / counts, 1 / np.sqrt(counts))]


def _last_digit(values: Floats) -> Floats:
    """The unit of each number's last digit, from 1 down."""
    unit = np.abs(values) * 1e-6  # as fine as a 32-bit number
    scaled = values[..., None] * 10.0 ** np.arange(10)
    shown = np.abs(np.rint(scaled) - scaled) <= 1e-13 * np.abs(scaled)
    unit = np.where(shown.any(-1), np.maximum(10.0 ** -shown.argmax(-1), unit), unit)
    return np.where(np.isnan(unit), np.inf, unit)


def _tolerance(cells: Floats, body: Floats, moved: Floats | float) -> Floats:
    unit = _last_digit(body[:20]).min(0, initial=np.inf)
    # Whole numbers are taken as exact.
    return 0.501 * _last_digit(cells) + np.where(unit < 1, unit, 0) * moved


def _agrees(cells: Floats, target: Floats, body: Floats, moved: Floats | float = 0.5) -> Mask:
    return np.abs(cells - target) <= _tolerance(cells, body, moved)


def _chance(cells: Floats, body: Floats, targets: list[tuple[Floats, Floats]]) -> float:
    """That a participant's cells would each agree with one of the targets; 1 if these do not."""
    filled = np.isfinite(cells) & np.isfinite(body).any(0)
    chances, agreed = np.ones(len(cells)), []
    for target, moved in targets:
        tolerance = _tolerance(cells, body, moved)
        agreed.append(filled & (np.abs(cells - target) <= tolerance))
        if agreed[-1].any():
            share = (np.abs(body - target) <= tolerance).sum(0) / _count(body)
            spread = np.maximum(_deviation(body, 0), np.abs(target - np.nanmean(body, axis=0)))
            own = np.fmax(np.fmax(share, np.minimum(tolerance / spread, 1)), _BEST)
            chances = np.where(agreed[-1] & (own < 0.25), np.minimum(chances, own), chances)
    # A row of sums may hold a count or a code too. One of means that did would be a participant
    # whose gaps were filled with means.
    others = (filled & ~np.any(agreed, axis=0)).sum()
    if others > (agreed[0] & (chances < 1) & ~np.any(agreed[1:], axis=0)).sum() // 2:
        return 1.0
    best = np.argsort(chances)[: min(12, int((chances < 1).sum()))]
    if not len(best):
        return 1.0
    # Columns that are copies or multiples of each other agree for the same reason.
    part = body[:200, best]
    part = np.nan_to_num(
        (part - np.nanmean(part, axis=0)) / _deviation(part, 0), posinf=0, neginf=0
    )
    return float(np.prod(chances[best][: np.linalg.matrix_rank(part, rtol=0.01)]))
