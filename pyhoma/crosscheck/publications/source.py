"""The authors' table: where it is published, proof that a file holds it, and how it is fitted."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
import pooch

from pyhoma.crosscheck.publications.printed import SEED
from pyhoma.errors import DataError
from pyhoma.provenance import hash_tables
from pyhoma.reading.table import read_table
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.run import net_associations
from r_bridge.prefix import cache_folder

COMMIT = "fa787d57dae2da49a0a36c37af1fc59a3e61ffc6"
URL = f"https://raw.githubusercontent.com/liningtonlab/mvpa/{COMMIT}/data/HOMA_IR.rda"
SHA256 = "ec41dfbe9bfdfc42d450f15c2e83c2bcaf675741645a636058074aac06b0a081"
CREDIT = (
    "The data are those of the Active Smarter Kids study (Resaland et al. 2015; Rajalahti et al. "
    f"2021), from github.com/liningtonlab/mvpa at commit {COMMIT[:8]}, under the GPL-3."
)

OUTCOME = "HOMA_IR"
LIPOPROTEINS = "TC_P:HDL_Sizemol_P"
ADIPOSITY = "BMI:Skinfold"
ACTIVITY = "PA_0_99:PA_Min_10000"
AGE_AND_SEX = {"age": "Age", "sex": "Sex"}
ROWS, COLUMNS = 836, 55

# Paper 1 prints no seed, so it takes that of the case study.
fit: Callable[..., AssociationStudy] = partial(
    net_associations, outcome=OUTCOME, seed=SEED, block_adjustment="target"
)

# Of the values and not the file, so that the same table passes in any format.
_TABLE_HASH = "0a4204c156c58ed058d8077441dc14ebcce3764bd4a02e3c6afc370729b48f97"
_DECIMALS = 5  # as published; text formats may differ in the last bit


def cached_file() -> Path:
    """Where the download is kept."""
    return cache_folder() / "publications" / "HOMA_IR.rda"


def download() -> Path:
    """The authors' file, fetched unless the cache holds one with the right checksum."""
    file = cached_file()
    remedy = "Get that file another way, and give it with --data FILE."
    logger = pooch.get_logger()
    was_disabled, logger.disabled = logger.disabled, True  # only the command prints
    try:
        pooch.retrieve(URL, f"sha256:{SHA256}", fname=file.name, path=file.parent)
    except OSError as error:  # the errors of requests are among these
        raise DataError(
            f"Cannot download {URL} to {file.parent}: {_why(error)}. {remedy}"
        ) from error
    except ValueError as error:
        raise DataError(
            f"What came from {URL} does not have the checksum of the authors' file (SHA-256 "
            f"{SHA256}), and was not kept. {remedy}"
        ) from error
    finally:
        logger.disabled = was_disabled
    return file


def read_authors_table(path: Path) -> pd.DataFrame:
    """Read a file, and refuse it unless it holds the authors' table, value for value."""
    table = read_table(path)
    if OUTCOME in table:
        table = table.loc[:, OUTCOME:]  # R writes its row names first
    if OUTCOME not in table:
        why = f"it has no column {OUTCOME!r}"
    elif table.shape != (ROWS, COLUMNS):
        why = "it has {:,} rows and {:,} columns".format(*table.shape)
        why += f", and theirs has {ROWS} and {COLUMNS}"
    elif hash_tables([table.round(_DECIMALS)]) != _TABLE_HASH:
        why = "its values, its column names or their order differ"
    else:
        return table.round(_DECIMALS)
    raise DataError(
        f"{path} is not the authors' table: {why}. Give their HOMA_IR.rda, or leave out --data to "
        "download it. For data of your own, use `pyhoma associations`."
    )


def _why(error: OSError) -> str:
    """The first cause, without the layers that requests wraps around it."""
    first: BaseException = error
    while earlier := first.__cause__ or first.__context__:
        first = earlier
    return getattr(first, "strerror", None) or str(first)
