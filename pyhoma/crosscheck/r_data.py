"""The columns that a study uses, as a file for R.

It is an RDS file and not CSV, because R does not always read a decimal as the nearest double, and
missForest's trees turn on the last digit.
"""

import io
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.arrays import Floats
from pyhoma.reading.cells import label_of
from pyhoma.reading.columns import Names
from pyhoma.reading.spellings import MISSING
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studyfile.needed import cohort_tables, used_columns
from pyhoma.studyfile.plan import Study

DATA_FILE = "participants/data.rds"
FOREST_FILE = "participants/missforest_input.rds"


def r_files(study: Study) -> dict[str, bytes]:
    """What the script reads: a list of cohorts, with their columns under the training names."""
    cohorts = {}
    for cohort, table in cohort_tables(study).items():
        found = used_columns(study, table)
        positions = Names.of(table).positions(found.values())
        columns = (_for_r(table.iloc[:, position]) for position in positions)
        cohorts[cohort] = dict(zip(found, columns, strict=True))
    files = {DATA_FILE: _rds(cohorts)}
    if uses_missforest(study):
        files[FOREST_FILE] = _rds(_forest_input(study))
    return files


def uses_missforest(study: Study) -> bool:
    """Whether it is a published signature with gaps."""
    if isinstance(study, AssociationStudy):
        return False
    return study.protocol == "published" and bool(study.cohorts["n_imputed"].any())


def _forest_input(study: Study) -> dict[str, Floats]:
    """Each cohort as missForest got it, after the logs and the values below a limit."""
    from pyhoma.studies.signature.inputs.samples import open_samples, screened
    from pyhoma.studies.signature.protocols.published import transformed

    assert not isinstance(study, AssociationStudy)
    samples = screened(open_samples(study.data, study.external, study.settings))
    pairs = zip(cohort_tables(study), samples.all.values(), strict=True)
    return {cohort: transformed(sample, samples.design) for cohort, sample in pairs}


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
