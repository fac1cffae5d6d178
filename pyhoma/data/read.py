"""One reader for the library and every command."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from pyhoma.data.origin import Origin, Source, attach
from pyhoma.data.settings import ReadSettings
from pyhoma.settings import takes


@takes(ReadSettings)
def read_table(path: str | os.PathLike[str], settings: ReadSettings) -> pd.DataFrame:
    """Read a table."""
    table = pd.read_csv(path, engine="pyarrow")
    source = Source(Path(path).name, frozenset(table.columns), np.arange(len(table)) + 2)
    attach(table, Origin(Path(path).absolute(), settings, (source,)))
    return table
