"""All that it takes to run a study: which files, read how, with which settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import pandas as pd

from pyhoma.errors import DataError
from pyhoma.reading.origin import is_as_read, origin_of
from pyhoma.reading.settings import ReadSettings
from pyhoma.reading.table import read_table
from pyhoma.settings import StudySettings, as_dict
from pyhoma.studies import KINDS
from pyhoma.studies.study import Study
from pyhoma.studyfile.copies import read_copy
from pyhoma.studyfile.migration import other_numbers, with_person_of_version_1


@dataclass(frozen=True)
class TableFile:
    """A file and how to read it. Without a path, it stands for a table that was made in Python.

    `copy` holds the columns that the study uses, and stands in where the files are not at hand.
    """

    path: Path | None = None
    settings: ReadSettings = field(default_factory=ReadSettings)
    copy: Path | None = None

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """The file that gives exactly this table, if there is one."""
        origin = origin_of(table)
        return cls(origin.path, origin.settings) if origin and is_as_read(table) else cls()

    def absent(self) -> list[Path]:
        """Those of its files that are not there. A joined one may be named as FILE#SHEET."""
        joined = (Path(n) for n in self.settings.join if not Path(n.rsplit("#", 1)[0]).exists())
        return [path for path in (self.path, *joined) if path and not path.exists()]

    def read(self) -> pd.DataFrame:
        """The table, from the original files."""
        if self.path is None:
            raise DataError(
                "The study file gives no path for a table that was made or changed in Python. "
                "Save it and set its path there, or use write_report(..., participants=True)."
            )
        return read_table(self.path, **as_dict(self.settings))


@dataclass(frozen=True)
class Plan:
    """A study that is ready to run."""

    kind: str  # its name in the list of studies
    settings: StudySettings
    table: TableFile
    external: Mapping[str, TableFile] = field(default_factory=dict)
    input_hash: str | None = None  # of the data when the study was last run
    copy_hash: str | None = None  # of the copies that were written then
    model: Path | None = None  # for a study that takes one; its folder gets a copy
    version: int | None = None  # of the study file that it was read from

    @classmethod
    def of(cls, study: Study) -> Self:
        """The plan that repeats a finished study."""
        external = {name: TableFile.of(table) for name, table in study.external.items()}
        return cls(
            study.kind,
            study.settings,
            TableFile.of(study.data),
            external,
            study.provenance.input_hash,
        )

    @property
    def files(self) -> list[TableFile]:
        """The table's, then each external cohort's."""
        return [self.table, *self.external.values()]

    @property
    def copies(self) -> list[Path]:
        """A copy for each of the `files`, or none at all."""
        copies = [file.copy for file in self.files if file.copy]
        return copies if len(copies) == len(self.files) else []

    @property
    def reads_copies(self) -> bool:
        """Whether the copies stand in, which they all do if any original is lacking."""
        return bool(self.copies) and any(not file.path or file.absent() for file in self.files)

    @property
    def expected_hash(self) -> str | None:
        """That of the tables from `read`, if the data have not changed."""
        return self.copy_hash if self.reads_copies else self.input_hash

    def stand_ins(self) -> list[str]:
        """A sentence for each file in whose place the copies are read."""
        absent = dict.fromkeys(p for file in self.files for p in file.absent() if self.copies)
        return [f"{path} is not there, so the folder's copy was read." for path in absent]

    def changes(self) -> list[str]:
        """Why the numbers are not those of the release that wrote the study file."""
        return other_numbers(self.settings) if self.version == 1 else []

    def with_copies(self, copies: Sequence[Path], copy_hash: str) -> Self:
        """The plan with a copy for each of its `files`."""
        table, *others = (replace(f, copy=c) for f, c in zip(self.files, copies, strict=True))
        external = dict(zip(self.external, others, strict=True))
        return replace(self, table=table, external=external, copy_hash=copy_hash)

    def read(self) -> list[pd.DataFrame]:
        """The table, then each external cohort."""
        if self.reads_copies:
            return [read_copy(copy) for copy in self.copies]
        if self.input_hash and (absent := [p for file in self.files for p in file.absent()]):
            raise DataError(
                f"The study's data are not at {absent[0]}. If they or the folder have moved, mend "
                "the path in the study file. A folder written with --participants has its own copy."
            )
        return [file.read() for file in self.files]

    def run(self) -> Study:
        """Read the tables and run the study."""
        return self.run_on(self.read())

    def run_on(self, tables: Sequence[pd.DataFrame]) -> Study:
        """Run the study on what its `files` hold."""
        old = self.version == 1
        keywords = as_dict(
            with_person_of_version_1(self.settings, tables[0]) if old else self.settings
        )
        if self.external:
            keywords["external"] = dict(zip(self.external, tables[1:], strict=True))
        model = [self.model] if self.model else []
        return KINDS[self.kind].function(*model, tables[0], **keywords)
