"""Users' names and counts, fit to be shown."""

from collections.abc import Sequence


def printable(text: object) -> str:
    """One line, in which control characters are spelt out: neither SVG nor HTML may hold them."""
    return spelt_out(" ".join(str(text).split()))


def spelt_out(line: str) -> str:
    """With an escape in place of each control character."""
    if line.isprintable():
        return line
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


def shortened(text: object, most: int) -> str:
    """At most that many characters. The middle goes, as names tend to differ at their ends."""
    line = printable(text)
    if len(line) <= most:
        return line
    return f"{line[: most // 2]}…{line[most // 2 + 1 - most :]}"


def capitalised(text: str) -> str:
    """With a capital first letter. The others keep their case, as in 'Per SD'."""
    return text[:1].upper() + text[1:]


def counted(number: int, noun: str) -> str:
    """'1 row', or '1,200 rows'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(names: Sequence[str], most: int = 6) -> str:
    """'a, b and c', or the first few and how many more there are."""
    words = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def called(names: Sequence[str], noun: str) -> str:
    """'the a cohort', or 'each of the a and b cohorts'."""
    if len(names) == 1:
        return f"the {names[0]} {noun}"
    return f"each of the {joined(names)} {'analyses' if noun == 'analysis' else f'{noun}s'}"


def listing(names: Sequence[object], most: int = 6) -> str:
    """The first few numbers, or names in quotes, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
