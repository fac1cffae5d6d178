"""The columns that a study uses, as a file for R.

It is an RDS file and not CSV, because R does not always read a decimal as the nearest double, and
missForest's trees turn on the last digit.
"""

import io
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.crosscheck.studies import recipe_of
from pyhoma.prepare.prepared import whole_cohort
from pyhoma.prepare.quality import control_kinds, with_gaps_missing
from pyhoma.reading.cells import label_of, labels, meanings
from pyhoma.reading.columns import Names
from pyhoma.reading.quality import about
from pyhoma.reading.spellings import BELOW_LIMIT, MISSING
from pyhoma.studies.study import Study
from pyhoma.studyfile.copies import used_columns


def r_files(study: Study) -> dict[str, bytes]:
    """What the script reads: a list of cohorts, with their columns under the training names."""
    recipe, cohorts = recipe_of(study), {}
    for cohort, table in study.given_tables.items():
        people = study.prepared.all[whole_cohort(cohort)]
        found = used_columns(study, table)
        where = study.settings.where if table is study.data else ()
        controls = control_kinds(table, where, study.settings) != ""
        table = _as_studied(table, study, [found[n] for n in study.settings.features if n in found])
        positions = Names.of(table).positions(found.values())
        columns = (_for_r(table.iloc[:, position]) for position in positions)
        cohorts[cohort] = dict(zip(found, columns, strict=True))
        if controls.any():
            cohorts[cohort]["(control)"] = controls * 1.0
        if people.grouped_by:
            codes = pd.factorize(labels(table, people.grouped_by))[0]
            cohorts[cohort]["(group)"] = np.where(codes < 0, np.nan, codes + 1)
        cohorts[cohort] |= study.prepared.marks.get(whole_cohort(cohort), {})
    files = {"data": cohorts, **recipe.data()}
    return {f"participants/{name}.rds": _rds(value) for name, value in files.items()}


def _as_studied(table: pd.DataFrame, study: Study, features: list[str]) -> pd.DataFrame:
    """R has no annotations, so a vendor's zero is written out as below the limit."""
    table, marked = with_gaps_missing(table, study.settings), about(table, "zero", features)
    if not (marked != "").any():
        return table
    columns = dict(enumerate(column for _, column in pd.DataFrame(table).items()))
    for j in Names.of(table).positions(marked.index[marked != ""]):
        if (zeros := meanings(columns[j].to_frame()).values[:, 0] == 0).any():
            columns[j] = columns[j].astype(object).mask(zeros, BELOW_LIMIT)
    written = pd.DataFrame(columns).set_axis(table.columns, axis=1)
    written.attrs = table.attrs
    return written


def _rds(value: Any) -> bytes:
    from rdata.conversion import convert_python_to_r_data  # rdata takes a while to load
    from rdata.unparser import unparse_fileobj

    content = io.BytesIO()
    unparse_fileobj(content, convert_python_to_r_data(value))
    return content.getvalue()


def _for_r(column: pd.Series) -> Any:
    """Numbers, logicals or text."""
    if pd.api.types.is_bool_dtype(column) and not isinstance(column.dtype, pd.CategoricalDtype):
        return np.ma.array(column.to_numpy(bool, na_value=False), mask=column.isna().to_numpy())
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    codes, distinct = pd.factorize(column)
    texts = [None if (text := label_of(value)).lower() in MISSING else text for value in distinct]
    return np.array([*texts, None], dtype=object)[codes]
