"""Copies of what a study needs of its tables, in Parquet, which gives every value and type back."""

import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pyhoma.errors import DataError
from pyhoma.prepare.design import find_columns
from pyhoma.prepare.draft import KEEPS_TOTALS, keeps_totals
from pyhoma.prepare.quality import control_kinds, with_cv
from pyhoma.reading.annotations import annotate, described
from pyhoma.reading.columns import Names
from pyhoma.reading.filters import parse_condition
from pyhoma.reading.origin import REAL_VALUES, origin_of
from pyhoma.reading.table import read_table
from pyhoma.settings import columns_in, roles_of
from pyhoma.studies.study import Study

_KEY = b"pyhoma"


def used_columns(study: Study, table: pd.DataFrame) -> dict[str, str]:
    """How one of the study's tables spells each column whose values the study uses."""
    settings = study.settings
    roles = (setting for setting, role in roles_of(settings).items() if role.values)
    names = columns_in([getattr(settings, setting) for setting in roles])
    if table is study.data:
        names += [parse_condition(Names.of(table), condition)[0] for condition in settings.where]
    # As in the study, a feature is never taken from a column that means another in training.
    outcome = find_columns(table, columns_in(settings.outcome))
    return outcome | find_columns(table, names, Names.of(study.data).all)


def needed_tables(study: Study) -> list[pd.DataFrame]:
    """Each table, cut to the columns with which the study gives the same results."""
    cut = []
    for table in study.given_tables.values():
        names, used = Names.of(table), set(used_columns(study, table).values())
        used.update(c.sample_labels for c in study.prepared.all.values() if c.sample_labels)
        # A column that is logged and then not used must be there, but its values need not.
        named = used | {*(study.settings.log or ())} if table is study.data else used
        kept = [name for name in names.all if name in named]
        part = table.iloc[:, names.positions(kept)].set_axis(kept, axis=1)
        for name in set(kept) - used:
            part[name] = np.nan
        where = study.settings.where if table is study.data else ()
        # In place of the columns that mark QC samples, as one of them may be the ID.
        if (marked := (kinds := control_kinds(table, where, study.settings)) != "").any():
            types = pd.Series(np.where(marked, kinds, "Sample"), part.index, name="(sample type)")
            part = pd.concat([part, types], axis=1)
            part.attrs = table.attrs
        cut.append(with_cv(part, table))
    return cut


def copy_files(tables: Sequence[pd.DataFrame]) -> dict[str, bytes]:
    """The copies of a table and its external cohorts, by their paths in an output folder."""
    names = ["data", *(f"external_{number}" for number in range(1, len(tables)))]
    pairs = zip(names, tables, strict=True)
    return {f"participants/{name}.parquet": _parquet(table) for name, table in pairs}


def read_copy(path: Path) -> pd.DataFrame:
    """The table that was copied, with its rows numbered from 0."""
    from pyarrow import parquet

    try:
        about = json.loads(parquet.read_schema(path).metadata[_KEY])
        names, id_column, real_values = about["names"], about["id"], about["real_values"]
    except (OSError, ValueError, TypeError, KeyError):
        raise DataError(
            f"{path} is missing, or is not the copy of the data that pyhoma wrote. Get the "
            "folder again, or set the data's path in the study file."
        ) from None
    table = read_table(path, id=id_column, real_values=real_values, layout="plain")
    table.attrs[KEEPS_TOTALS] = about.get(KEEPS_TOTALS, True)
    if len(names) == table.shape[1]:
        table.columns = names
    annotate(table, pd.DataFrame(**about.get("annotations", {})))
    return table


def _parquet(table: pd.DataFrame) -> bytes:
    from pyarrow import parquet

    names, origin = Names.of(table).all, origin_of(table)
    # Parquet wants each name once, and the reader trims them. The true ones go beside the table.
    repeated = pd.Index([name.strip() for name in names]).duplicated()
    stored = [f"{name.strip()} ({j + 1})" if repeated[j] else name for j, name in enumerate(names)]
    columns = [c.astype("string") if c.dtype == object else c for _, c in table.items()]
    frame = pd.DataFrame({name: c.array for name, c in zip(stored, columns, strict=True)})
    ids = [n for n in names if origin and n == origin.id_column and frame[n].dtype.kind == "O"]
    about: dict[str, Any] = {
        "names": names,
        "id": ids[:1],
        "real_values": list(table.attrs.get(REAL_VALUES, ())),
    }
    about[KEEPS_TOTALS] = keeps_totals(table)
    known = described(table)
    about["annotations"] = known[known.index.isin(names)].to_dict("split")
    arrow = pa.Table.from_pandas(frame, preserve_index=False)
    arrow = arrow.replace_schema_metadata({**arrow.schema.metadata, _KEY: json.dumps(about)})
    content = io.BytesIO()
    parquet.write_table(arrow, content)
    return content.getvalue()
