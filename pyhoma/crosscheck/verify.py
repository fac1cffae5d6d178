"""Check a study's folder: run the study again in Python and in plain R, and compare.

The folder may come from anyone, so nothing in it reaches R. R gets a script and data that are made
anew from the study file, in a folder of its own.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from pyhoma.crosscheck.compare import RERUN_TOLERANCE, Quantity, compare
from pyhoma.crosscheck.r_data import r_files
from pyhoma.crosscheck.script import SCORER, SCRIPT, r_scripts
from pyhoma.crosscheck.sheets import Sheet, model_tables
from pyhoma.crosscheck.studies import Recipe, recipe_of
from pyhoma.crosscheck.verification import Verification
from pyhoma.errors import DataError
from pyhoma.progress import track
from pyhoma.provenance import hash_tables
from pyhoma.scoring.model import SignatureModel, load_model
from pyhoma.studies.study import Study
from pyhoma.studyfile.copies import read_copy
from pyhoma.studyfile.plan import Plan
from pyhoma.studyfile.toml import STUDY_FILE, read_plan
from r_bridge.child import scratch_folder
from r_bridge.rscript import run_script
from r_bridge.runtime import find_r

_MODEL, _PROVENANCE = "model.json", "provenance.json"
_LEFT_OUT = "tables/left_out.csv"


def verify(folder: Path, checksums: Mapping[str, str]) -> Verification:
    """Compare the results in `folder` with new ones. `checksums` are its files', as written."""
    if not (folder / STUDY_FILE).is_file():
        raise DataError(f"There is no {folder / STUDY_FILE}. Give a study's output folder.")
    plan = read_plan(folder / STUDY_FILE)
    find_r()
    tables = plan.read()
    if faults := tuple(_input_faults(plan, tables, folder)):
        return Verification(faults=faults)
    study = plan.run_on(tables)
    seen = {STUDY_FILE, *_copies_in(folder, plan)}
    found = _Findings(folder, checksums, seen, plan.reads_copies, is_old=plan.version == 1)
    recipe, scripts = recipe_of(study), r_scripts(study)
    in_r = _run_r(scripts | r_files(study))
    found.compare_results(study, recipe, in_r)
    found.compare_files(scripts)
    return Verification(
        tuple(found.quantities),
        recipe.tolerance,
        tuple(found.faults),
        tuple(found.by_checksum),
        (*plan.stand_ins(), *found.unchecked),
        tuple(part for sheet in in_r.get("separated", ()) for part in sheet.columns["part"]),
        tuple(plan.changes()),
    )


def _input_faults(plan: Plan, tables: list[pd.DataFrame], folder: Path) -> Iterator[str]:
    if plan.input_hash is None:
        raise DataError(f"{folder / STUDY_FILE} has no input_hash. Give a study's output folder.")
    changed: list[str | Path | None] = []
    if not plan.reads_copies and hash_tables(tables) != plan.input_hash:
        changed += [path for file in plan.files for path in (file.path, *file.settings.join)]
    if (copies := _present(plan.copies)) and hash_tables(map(read_copy, copies)) != plan.copy_hash:
        changed += copies
    if changed:
        files = ", ".join(dict.fromkeys(map(str, changed)))
        yield f"The input has changed: the data in {files} are not those that the study used."


def _present(copies: list[Path]) -> list[Path]:
    """They share one hash, so it is all of them or none."""
    return copies if all(map(Path.exists, copies)) else []


def _copies_in(folder: Path, plan: Plan) -> list[str]:
    copies = _present(plan.copies)
    return [copy.relative_to(folder).as_posix() for copy in copies if copy.is_relative_to(folder)]


def _run_r(files: Mapping[str, bytes]) -> dict[str, list[Sheet]]:
    """R's tables by name. A file such as features.tests.csv holds a further part of `features`."""
    with scratch_folder() as folder, track("Plain R", 1):  # it holds participants' data
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        run_script(SCRIPT, cwd=folder)
        sheets: dict[str, list[Sheet]] = {}
        for path in sorted((folder / "r-results").glob("*.csv")):
            sheets.setdefault(path.name.partition(".")[0], []).append(Sheet.read(path))
        return sheets


@dataclass
class _Findings:
    """The checks of one folder, so far."""

    folder: Path
    checksums: Mapping[str, str]
    seen: set[str]  # the files whose content was judged
    from_copies: bool
    is_old: bool  # written by pyhoma 0.1, which had fewer tables and columns, and other rules
    quantities: list[Quantity] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    by_checksum: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    def compare_results(
        self, study: Study, recipe: Recipe, in_r: Mapping[str, list[Sheet]]
    ) -> None:
        for name, table in study.tables().items():
            file = f"tables/{name}.csv"
            if self.is_old and file not in self.checksums and not (self.folder / file).exists():
                continue
            if file == _LEFT_OUT:  # The study file has no record of the columns passed over.
                self._compare_left_out()
            else:
                self._compare(file, self._saved(file), table, in_r.get(name, []))
        for name, table in study.participant_tables().items():
            file = f"participants/{name}.csv"
            if (self.folder / file).exists():
                self._compare_participants(file, table, in_r.get(name, []))
            elif name in in_r:
                self._compare(f"{name} (not saved)", None, table, in_r[name])
        if recipe.model is not None:
            saved = self._saved_model(recipe.model)
            for name, table in model_tables(recipe.model).items():
                self._compare(_MODEL, saved.get(name), table, in_r.get(name, []))
        for name, table in recipe.unsaved().items():
            self._compare(f"{name} (not saved)", None, table, in_r[name])

    def compare_files(self, scripts: Mapping[str, bytes]) -> None:
        """Every other file: what we wrote must be as we wrote it, and the rest is listed."""
        present = (p.relative_to(self.folder).as_posix() for p in self.folder.rglob("[!.]*"))
        for name in sorted({*self.checksums, *present} - self.seen):
            path = self.folder / name
            if not path.exists():
                self.unchecked.append(f"{name}: it is no longer there")
            elif not path.is_file() or (name in scripts and path.read_bytes() == scripts[name]):
                continue
            elif name in scripts and name != SCORER:  # An edit to that one changes people's scores.
                self.unchecked.append(f"{name}: it is not the script that was made and run now")
            elif name not in self.checksums:
                self.unchecked.append(f"{name}: there is no record that the study wrote it")
            elif self._edited(name):
                self.faults.append(f"{name} has been edited since it was written.")
            else:
                self.by_checksum.append(name)

    def _edited(self, file: str) -> bool:
        return file in self.checksums and self.checksums[file] != (
            hashlib.sha256((self.folder / file).read_bytes()).hexdigest()
        )

    def _compare(
        self, file: str, saved: Sheet | None, rerun: pd.DataFrame, in_r: list[Sheet]
    ) -> None:
        found = list(compare(file, saved, rerun, in_r, edited=bool(saved) and self._edited(file)))
        known = {quantity.column for quantity in found}
        self.quantities += self._of_old_release(file, saved, found) if self.is_old else found
        if further := [
            column for column in (saved.columns if saved else ()) if column not in known
        ]:
            self.unchecked.append(f"{file}, {', '.join(further)}: a rerun has no such column")
            self.seen.discard(file)  # which leaves it to its checksum

    def _of_old_release(
        self, file: str, saved: Sheet | None, found: list[Quantity]
    ) -> list[Quantity]:
        """The columns that the folder has. Only a checksum can tell an edit from a new method."""
        intact = saved is not None and file in self.checksums and not self._edited(file)
        held = [q for q in found if saved and q.column in saved.columns]
        if saved and not intact:
            self.seen.discard(file)  # so that a deleted column is noticed
        if self._edited(STUDY_FILE) and any((q.from_rerun or 0) > RERUN_TOLERANCE for q in held):
            self.seen.discard(STUDY_FILE)  # Other settings could be the cause.
        return [replace(q, from_old_release=intact) for q in held]

    def _compare_participants(self, file: str, rerun: pd.DataFrame, in_r: list[Sheet]) -> None:
        saved = self._saved(file)
        if saved and self.from_copies and saved.columns.get("row") != list(map(str, rerun["row"])):
            # The data's copy does not keep the index of a table made in Python.
            saved.columns.pop("row", None)
            rerun = rerun.drop(columns="row")
            self.seen.discard(file)  # which leaves those labels to its checksum
        self._compare(file, saved, rerun, in_r)

    def _saved(self, file: str) -> Sheet | None:
        self.seen.add(file)
        try:
            return Sheet.read(self.folder / file)
        except (OSError, ValueError):
            self.faults.append(f"{file} is missing, or is no longer a table.")
            return None

    def _saved_model(self, rerun: SignatureModel) -> dict[str, Sheet]:
        self.seen.add(_MODEL)
        try:
            model = load_model(self.folder / _MODEL)
        except DataError as error:
            self.faults.append(str(error))
            return {}
        if model.original is not None and rerun.original is None:
            self.seen.discard(_MODEL)  # A rerun saves another format, so its checksum must do.
            return {}
        return {name: Sheet.of(table) for name, table in model_tables(model).items()}

    def _compare_left_out(self) -> None:
        saved = self._saved(_LEFT_OUT)
        self.seen.discard(_LEFT_OUT)
        try:
            recorded = json.loads((self.folder / _PROVENANCE).read_bytes())["left_out"]
            columns = None if saved is None or recorded else list(saved.columns)
            same = saved in (None, Sheet.of(pd.DataFrame(recorded, columns=columns)))
        except (OSError, ValueError, TypeError, KeyError):
            same = False
        if not same:
            self.faults.append(f"{_LEFT_OUT} is not what {_PROVENANCE} records.")
