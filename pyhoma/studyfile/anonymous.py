"""A study's sentences without the IDs that its filters name."""

from collections.abc import Iterable

from pyhoma.errors import DataError
from pyhoma.reading.columns import Names, column_of
from pyhoma.reading.filters import parse_condition
from pyhoma.reading.origin import origin_of
from pyhoma.studyfile.needed import cohort_tables
from pyhoma.studyfile.plan import Study

_MOST_CATEGORIES = 10  # a value of a column with more may point to a person


def anonymous(study: Study, sentences: Iterable[str]) -> list[str]:
    """With a filter such as `ID != 17` cut to `ID != …`."""
    hidden = _filters_on_people(study)
    cleaned = []
    for sentence in sentences:
        for condition in sorted(hidden, key=len, reverse=True):
            for spelling in (repr(condition)[1:-1], condition):
                sentence = sentence.replace(spelling, hidden[condition])
        cleaned.append(sentence)
    return cleaned


def _filters_on_people(study: Study) -> dict[str, str]:
    """Each filter that may name people, and what is shown in its place."""
    hidden: dict[str, str] = {}
    units = [study.provenance.settings.get(role) for role in ("groups", "person")]
    for table in cohort_tables(study).values():
        origin, names = origin_of(table), Names.of(table)
        for condition in (*study.settings.where, *(origin.settings.where if origin else ())):
            try:
                column, relation, _ = parse_condition(names, condition)
            except DataError:  # The table no longer has the column, so it cannot be judged.
                hidden.setdefault(condition, "a filter")
                continue
            values = column_of(table, column)
            many = values.nunique() > min(_MOST_CATEGORIES, len(values) // 2)
            personal = many or column in (origin and origin.id_column, *units)
            if relation in ("=", "==", "!=", "in", "not in") and personal:
                hidden[condition] = f"{column} {relation} …"
    return hidden
