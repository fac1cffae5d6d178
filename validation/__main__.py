"""`python -m validation`: run the cases against live R and print the table."""

import argparse
import sys
from collections import defaultdict

from rich import box
from rich.console import Console
from rich.table import Table

from validation import drift, plain_r
from validation.case import Quantity, all_cases, runnable

COLUMNS = ("Quantity", "R function", "Inputs", "Largest difference", "Tolerance", "Why", "Verdict")


def main() -> int:
    by_script = all_cases()
    parser = argparse.ArgumentParser(prog="python -m validation", description=__doc__)
    parser.add_argument("scripts", nargs="*", help=f"default: all of {', '.join(by_script)}")
    parser.add_argument("--record", action="store_true", help="store R's answers")
    parser.add_argument("--markdown", action="store_true", help="print a line per topic")
    arguments = parser.parse_args()
    console = Console(markup=False, highlight=False, width=400 if arguments.markdown else None)

    failed = False
    for script in arguments.scripts or by_script:
        cases = runnable(by_script[script])
        if lacking := len(by_script[script]) - len(cases):
            console.print(f"Leaving out {lacking} cases: set PYHOMA_SHARED (docs/validation.md).")
        run = plain_r.run(script, [case.inputs() for case in cases])
        if arguments.record:
            drift.record(script, cases, run)
        differences = defaultdict(list)
        for case, answers in zip(cases, run.answers, strict=True):
            for quantity, difference in case.differences(answers).items():
                differences[quantity].append(difference)
        rows = [_row(quantity, found) for quantity, found in differences.items()]
        title = script.replace("_", " ")
        if arguments.markdown:
            console.print(_line(title, len(cases), differences))
        else:
            console.print(_table(title, rows))
        for line in (drifted := drift.drifted(script, cases, run)):
            console.print(f"Drift: {line}")
        failed |= bool(drifted) or any(row[-1] != "agrees" for row in rows)
    return int(failed)


def _row(quantity: Quantity, differences: list[float]) -> tuple[str, ...]:
    largest = max(differences)
    return (
        quantity.name.replace("_", " "),
        quantity.r_function,
        str(len(differences)),
        f"{largest:.1g}",
        f"{quantity.tolerance:.1g}",
        quantity.reason,
        "agrees" if largest <= quantity.tolerance else "DIFFERS",
    )


def _line(title: str, n_inputs: int, differences: dict[Quantity, list[float]]) -> str:
    largest = max(map(max, differences.values()))
    return f"| {title} | {n_inputs} | {len(differences)} | {largest:.1g} |"


def _table(title: str, rows: list[tuple[str, ...]]) -> Table:
    table = Table(*COLUMNS, title=title, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    return table


if __name__ == "__main__":
    sys.exit(main())
