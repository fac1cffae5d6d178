"""`python -m benchmarks`: time pyhoma beside its peers, and print Markdown tables."""

import argparse
import importlib
import sys

from threadpoolctl import threadpool_limits

from benchmarks.measure import Comparison, Measurement

MODULES = (
    "pls",
    "association_study",
    "elastic_net",
    "signature_study",
    "scan",
    "saved_model",
    "imputation",
    "bridge",
    "commands",
    "null_cohorts",
    "false_alarms",
)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("modules", nargs="*", default=MODULES, help=", ".join(MODULES))
    names = parser.parse_args().modules

    print("| Work | Peer | Cores | Ours, s | Peer, s | Times faster | Target | Same | Peak MB |")
    print("|---" * 9 + "|")
    rows = []
    for name in names:
        module = importlib.import_module(f"benchmarks.{name}")
        with threadpool_limits(1):
            for row in module.comparisons():
                rows.append(row)
                if isinstance(row, Comparison):
                    print(_comparison(row), flush=True)

    print("\n| Measure | Value | At most |\n|---|---|---|")
    for row in rows:
        if isinstance(row, Measurement):
            limit = "" if row.at_most is None else _goal(row.at_most, row.value <= row.at_most)
            print(f"| {row.work} | {_figure(row.value)} {row.unit} | {limit} |")
    return int(any(isinstance(r, Comparison) and r.agree is not None and not r.agree for r in rows))


def _comparison(row: Comparison) -> str:
    ratio = row.peer_seconds / row.ours_seconds
    cells = (
        row.work,
        row.peer,
        *map(_figure, (row.cores, row.ours_seconds, row.peer_seconds, ratio)),
        _goal(row.target, ratio >= row.target),
        "" if row.agree is None else "yes" if row.agree else "NO",
        "" if row.peak_mb is None else f"{row.peak_mb:.0f}",
    )
    return "| " + " | ".join(cells) + " |"


def _goal(value: float, met: bool) -> str:
    return _figure(value) + ("" if met else ", missed")


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


if __name__ == "__main__":
    sys.exit(main())
