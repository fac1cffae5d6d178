"""All that it takes to run a study: which files, read how, with which settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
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
from pyhoma.studyfile.copies import read_copy

if TYPE_CHECKING:
    from pyhoma.associations.result import AssociationStudy
    from pyhoma.signature.result import SignatureStudy

Study: TypeAlias = "AssociationStudy | SignatureStudy"


@dataclass(frozen=True)
class TableFile:
    """A file and how to read it. Without a path, it stands for a table that was made in Python.

    `copy` holds the table as it was read, and stands in where the files are not at hand.
    """

    path: Path | None = None
    settings: ReadSettings = field(default_factory=ReadSettings)
    copy: Path | None = None

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """The file that gives exactly this table, if there is one."""
        origin = origin_of(table)
        return cls(origin.path, origin.settings) if origin and is_as_read(table) else cls()

    @property
    def source(self) -> Path | None:
        """The file that is read: the original if it is there, or else any copy."""
        return self.path if self.path and self.path.exists() else self.copy or self.path

    def read(self) -> pd.DataFrame:
        """The table."""
        if self.copy and self.source == self.copy:
            return read_copy(self.copy)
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

    @property
    def files(self) -> list[TableFile]:
        """The table's, then each external cohort's."""
        return [self.table, *self.external.values()]

    def stand_ins(self) -> list[str]:
        """A sentence for each file whose copy is read in its place."""
        absent = (file for file in self.files if file.path not in (None, file.source))
        return [f"{file.path} is not there, so {file.copy} was read." for file in absent]

    def with_copies(self, copies: Sequence[Path]) -> Self:
        """The plan with a copy for each of its `files`."""
        table, *others = (replace(f, copy=c) for f, c in zip(self.files, copies, strict=True))
        return replace(self, table=table, external=dict(zip(self.external, others, strict=True)))

    def run(self) -> Study:
        """Read the tables and run the study."""
        return self.run_on([file.read() for file in self.files])

    def run_on(self, tables: Sequence[pd.DataFrame]) -> Study:
        """Run the study on what its `files` hold."""
        table, keywords = tables[0], as_dict(self.settings)
        if isinstance(self.settings, AssociationSettings):
            return pyhoma.net_associations(table, **keywords)
        external = dict(zip(self.external, tables[1:], strict=True))
        return pyhoma.metabolite_signature(table, external=external, **keywords)


def external_tables(study: Study) -> Mapping[str, pd.DataFrame]:
    """A study's external cohorts by name. Only a signature has any."""
    return getattr(study, "external", {})
