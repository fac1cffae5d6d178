"""What goes into a study's output folder."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from pyhoma.crosscheck.r_data import r_files
from pyhoma.crosscheck.script import SCRIPT, r_scripts
from pyhoma.errors import DataError
from pyhoma.output.folder import check_folder, listed_files, write_folder
from pyhoma.provenance import Provenance, hash_tables
from pyhoma.reading.origin import origin_of
from pyhoma.spreadsheet import csv_bytes
from pyhoma.studies.study import Study
from pyhoma.studyfile.copies import copy_files, needed_tables
from pyhoma.studyfile.plan import Plan
from pyhoma.studyfile.toml import STUDY_FILE, format_plan

REPORT = "report.html"


def write_report(
    study: Study,
    folder: str | os.PathLike[str],
    *,
    participants: bool = False,
    figures: str | Sequence[str] = (),
) -> Path:
    """Write a study's report, tables, figures, study file and R script. Returns the report's path.

    The folder is written whole or not at all. It replaces earlier results there, and no other file.
    With `participants`, the columns used and the tables with a row per person are written too.
    Figures are written as SVG and PNG, and in the formats in `figures`: "pdf", "tiff" or both.
    """
    folder = Path(folder).expanduser()
    check_destination(folder)
    files = study_files(
        study, Plan.of(study), folder, participants=participants, figures=figure_formats(figures)
    )
    write_folder(folder, files)
    return folder / REPORT


def figure_formats(given: str | Sequence[str]) -> list[str]:
    """Their names as the figures' files have them."""
    names = [
        str(name).lower().lstrip(".") for name in ([given] if isinstance(given, str) else given)
    ]
    formats = ["tiff" if name == "tif" else name for name in names]
    if unknown := [name for name in formats if name not in ("svg", "png", "pdf", "tiff")]:
        raise DataError(f"figures: choose pdf, tiff or both; got {unknown[0]!r}.")
    return formats


def check_destination(folder: Path) -> None:
    """Refuse, before the study runs, a folder that its results could not go into."""
    check_folder(folder, [REPORT, STUDY_FILE, SCRIPT, "provenance.json"])


def study_files(
    study: Study, plan: Plan, folder: Path, *, participants: bool, figures: Sequence[str] = ()
) -> dict[str, bytes]:
    """The content of each file, by its path within `folder`."""
    from pyhoma.report.render import report_files  # loads matplotlib, so only when it is needed

    return result_files(study, plan, folder, participants=participants) | report_files(
        study, figures
    )


def result_files(study: Study, plan: Plan, folder: Path, *, participants: bool) -> dict[str, bytes]:
    """All but the report and its figures."""
    record = study.provenance.shareable()
    tables = study.tables() | {"left_out": record.left_out_table()}
    files = {f"tables/{name}.csv": csv_bytes(table) for name, table in tables.items()}
    copies = {}
    if participants:
        tables = study.participant_tables()
        files |= {f"participants/{name}.csv": csv_bytes(table) for name, table in tables.items()}
        needed = needed_tables(study)
        copies = copy_files(needed)
        files |= r_files(study) | copies
        plan = plan.with_copies([folder / name for name in copies], hash_tables(needed))
    files |= r_scripts(study) | study.files()
    files[STUDY_FILE] = format_plan(plan, folder).encode()
    files["provenance.json"] = _provenance(record)
    _check_input_stays(study, folder, listed_files(folder).keys() - copies.keys())
    return files


def _check_input_stays(study: Study, folder: Path, replaced: set[str]) -> None:
    """New results replace the old ones, and with them what may be the only copy of the data."""
    doomed = {(folder / name).resolve() for name in replaced}
    for origin in filter(None, map(origin_of, study.given_tables.values())):
        for path in (origin.path, *map(Path, origin.settings.join)):
            if path.resolve() in doomed:
                raise DataError(
                    f"The study read {path}, which new results in {folder} would remove. Choose "
                    "another output folder."
                )


def _provenance(record: Provenance) -> bytes:
    content = {
        "settings": record.settings,
        "seed": record.seed,
        "versions": record.versions,
        "input_hash": record.input_hash,
        "left_out": record.left_out_table().to_dict("records"),
        "notes": record.notes,
    }
    return json.dumps(content, indent=1, ensure_ascii=False).encode()
