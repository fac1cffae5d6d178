"""All that it takes to run a study: which files, read how, with which settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias

import pandas as pd

import pyhoma
from pyhoma.associations.settings import AssociationSettings
from pyhoma.data.origin import is_as_read, origin_of
from pyhoma.data.read import read_table
from pyhoma.data.settings import ReadSettings
from pyhoma.errors import DataError
from pyhoma.settings import as_dict
from pyhoma.signature.settings import SignatureSettings

if TYPE_CHECKING:
    from pyhoma.associations.result import AssociationStudy
    from pyhoma.signature.result import SignatureStudy

Study: TypeAlias = "AssociationStudy | SignatureStudy"


@dataclass(frozen=True)
class TableFile:
    """A file and how to read it. Without a path, it stands for a table that was made in Python."""

    path: Path | None = None
    settings: ReadSettings = field(default_factory=ReadSettings)

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """The file that gives exactly this table, if there is one."""
        origin = origin_of(table)
        return cls(origin.path, origin.settings) if origin and is_as_read(table) else cls()

    def read(self) -> pd.DataFrame:
        """The table."""
        if self.path is None:
            raise DataError(
                "The study file gives no path for a table that was made or changed in Python. "
                "Save it and set its path there, or use write_report(..., participants=True)."
            )
        return read_table(self.path, **as_dict(self.settings))


@dataclass(frozen=True)
class Plan:
    """A study that is ready to run."""

    settings: AssociationSettings | SignatureSettings
    table: TableFile
    external: Mapping[str, TableFile] = field(default_factory=dict)
    input_hash: str | None = None  # of the data when the study was last run

    @classmethod
    def of(cls, study: Study) -> Self:
        """The plan that repeats a finished study."""
        external = {name: TableFile.of(table) for name, table in external_tables(study).items()}
        return cls(study.settings, TableFile.of(study.data), external, study.provenance.input_hash)

    def run(self) -> Study:
        """Read the tables and run the study."""
        table, keywords = self.table.read(), as_dict(self.settings)
        if isinstance(self.settings, AssociationSettings):
            return pyhoma.net_associations(table, **keywords)
        external = {name: file.read() for name, file in self.external.items()}
        return pyhoma.metabolite_signature(table, external=external, **keywords)


def external_tables(study: Study) -> Mapping[str, pd.DataFrame]:
    """A study's external cohorts by name. Only a signature has any."""
    return getattr(study, "external", {})
