"""The study file: a plan as TOML, with paths relative to the file."""

import dataclasses
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import tomli_w
from pydantic import Field

from pyhoma.errors import DataError
from pyhoma.limits import MAX_STUDY_FILE_BYTES, check_limit
from pyhoma.reading.settings import ReadSettings
from pyhoma.settings import as_dict, build, settings
from pyhoma.studies import KINDS, MODEL_FILE
from pyhoma.studyfile.migration import from_version_1
from pyhoma.studyfile.plan import Plan, TableFile
from pyhoma.wording import listing

VERSION = 2
STUDY_FILE = "study.toml"  # in an output folder
_TO_FILL = ("outcome", "features", "positive")  # what a starter file may leave empty


@settings
class _Document:
    version: Annotated[int, Field(ge=1, strict=True)]
    analysis: str
    model: str | None = None
    input_hash: str | None = None
    copy_hash: str | None = None
    table: dict[str, Any]
    external: dict[str, dict[str, Any]] = dataclasses.field(default_factory=dict)
    settings: dict[str, Any]


@settings
class _Table(ReadSettings):
    path: str | None = None
    copy: str | None = None


def read_plan(path: Path) -> Plan:
    """The plan in a study file. Nothing in the file is run as code."""
    check_limit(f"Bytes in {path}", path.stat().st_size, MAX_STUDY_FILE_BYTES, "Give a study file.")
    try:
        return _plan(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
    except DataError as error:
        raise DataError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path} is not a study file, which is TOML in UTF-8: {error}.") from None


def format_plan(plan: Plan, folder: Path) -> str:
    """The text of a study file that will lie in `folder`."""
    document = {
        "version": VERSION,
        "analysis": plan.kind,
        "model": MODEL_FILE if KINDS[plan.kind].takes_model else None,
        "input_hash": plan.input_hash,
        "copy_hash": plan.copy_hash,
        "table": _format_table(plan.table, folder),
        "external": {n: _format_table(file, folder) for n, file in plan.external.items()} or None,
        "settings": _given(as_dict(plan.settings)),
    }
    heading = "# A pyhoma study, for `pyhoma run`. Paths are relative to this file.\n"
    return heading + tomli_w.dumps(_given(document))


def format_starter(analysis: str, file: TableFile, guesses: Mapping[str, Any], folder: Path) -> str:
    """A short study file for the user to finish."""
    table = {key: value for key, value in _format_table(file, folder).items() if value}
    document = {"version": VERSION, "analysis": analysis, "table": table, "settings": guesses}
    return (
        "# A starter study file for `pyhoma run`. The settings are guesses: check each of them.\n"
        f"# `pyhoma {analysis} --help` lists the others.\n{tomli_w.dumps(document)}"
    )


def _plan(content: Mapping[str, Any], folder: Path) -> Plan:
    # Checked first, as a newer file may have keys that we would call unknown.
    version = content.get("version")
    if version is None:
        raise DataError(f"There is no `version = {VERSION}`, so this is not a pyhoma study file.")
    if isinstance(version, int) and version > VERSION:
        raise DataError(f"The format is version {version}, and we read {VERSION}. Upgrade pyhoma.")
    document = build(_Document, content)
    if document.version == 1:
        document = build(_Document, from_version_1(content))
    if (kind := KINDS.get(document.analysis)) is None:
        raise DataError(f"analysis: give one of {listing(list(KINDS))}; got {document.analysis!r}.")
    if document.external and not kind.takes_external:
        raise DataError(f"The analysis {kind.name!r} has no external cohorts. Take out [external].")
    if kind.takes_model != bool(document.model):
        remedy = 'Add model = "FILE" at the top' if kind.takes_model else "Take out model"
        raise DataError(f"The analysis {kind.name!r} does not fit the key model. {remedy}.")
    if blank := [key for key in _TO_FILL if document.settings.get(key) in ("", [])]:
        raise DataError(f"Fill in {' and '.join(blank)} under [settings].")
    return Plan(
        kind.name,
        build(kind.settings, _with_lists_in(folder, document.settings)),
        _table(document.table, folder),
        {name: _table(values, folder) for name, values in document.external.items()},
        document.input_hash,
        document.copy_hash,
        folder / Path(document.model).expanduser() if document.model else None,
        document.version,
    )


def _table(values: Mapping[str, Any], folder: Path) -> TableFile:
    keywords = as_dict(build(_Table, values))
    names = keywords.pop("path"), keywords.pop("copy")
    path, copy = (folder / Path(name).expanduser() if name else None for name in names)
    keywords["join"] = [folder / Path(other).expanduser() for other in keywords["join"]]
    if keywords["annotations"]:
        keywords["annotations"] = folder / Path(keywords["annotations"]).expanduser()
    return TableFile(path, ReadSettings(**keywords), copy)


def _with_lists_in(folder: Path, value: Any) -> Any:
    """Make each `@list` of columns relative to the study file."""
    if isinstance(value, dict):
        return {key: _with_lists_in(folder, inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_lists_in(folder, inner) for inner in value]
    if isinstance(value, str) and value.startswith("@") and (folder / value[1:]).is_file():
        return f"@{folder / value[1:]}"
    return value


def _format_table(file: TableFile, folder: Path) -> dict[str, Any]:
    copy = {"copy": _relative(file.copy, folder)} if file.copy else {}
    if file.path is None:
        return copy
    join = [_relative(Path(other), folder) for other in file.settings.join]
    reading = {**_given(as_dict(file.settings)), "join": join}
    if file.settings.annotations:
        reading["annotations"] = _relative(Path(file.settings.annotations), folder)
    return {"path": _relative(file.path, folder), **copy, **reading}


def _relative(path: Path, folder: Path) -> str:
    path, folder = path.parent.resolve() / path.name, folder.resolve()
    same_drive = path.drive == folder.drive
    relative = Path(os.path.relpath(path, folder) if same_drive else path).as_posix()
    if relative != relative.encode(errors="replace").decode():
        raise DataError(f"A study file cannot hold {relative!r}, which is not UTF-8. Rename it.")
    return relative


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    """TOML has no None, which is only ever a default."""
    return {name: value for name, value in values.items() if value is not None}
