"""What goes into a study's output folder."""

import json
import os
from pathlib import Path

from pyhoma.crosscheck.r_data import r_files
from pyhoma.crosscheck.script import SCRIPT, r_script
from pyhoma.data.origin import origin_of
from pyhoma.data.spreadsheet import csv_bytes
from pyhoma.errors import DataError
from pyhoma.output.folder import check_folder, write_folder
from pyhoma.signature.settings import SignatureSettings
from pyhoma.studyfile.copies import copy_files
from pyhoma.studyfile.plan import Plan, Study, external_tables
from pyhoma.studyfile.toml import format_plan

REPORT = "report.html"


def write_report(
    study: Study, folder: str | os.PathLike[str], *, participants: bool = False
) -> Path:
    """Write a study's report, tables, figures, study file and R script. Returns the report's path.

    The folder is written whole or not at all. It replaces earlier results there, and no other file.
    With `participants`, the data and the tables that have a row per person are written too.
    """
    folder = Path(folder).expanduser()
    check_destination(folder)
    write_folder(folder, study_files(study, Plan.of(study), folder, participants=participants))
    return folder / REPORT


def check_destination(folder: Path) -> None:
    """Refuse, before the study runs, a folder that its results could not go into."""
    check_folder(folder, [REPORT, "study.toml", SCRIPT, "provenance.json"])


def study_files(study: Study, plan: Plan, folder: Path, *, participants: bool) -> dict[str, bytes]:
    """The content of each file, by its path within `folder`."""
    from pyhoma.report.render import report_files  # loads matplotlib, so only when it is needed

    return result_files(study, plan, folder, participants=participants) | report_files(study)


def result_files(study: Study, plan: Plan, folder: Path, *, participants: bool) -> dict[str, bytes]:
    """All but the report and its figures."""
    files = {f"tables/{name}.csv": csv_bytes(table) for name, table in study.tables().items()}
    if participants:
        tables = study.participant_tables()
        files |= {f"participants/{name}.csv": csv_bytes(table) for name, table in tables.items()}
        copies = copy_files([study.data, *external_tables(study).values()])
        files |= r_files(study) | copies
        plan = plan.with_copies([folder / name for name in copies])
    else:
        _check_not_read_from(study, folder / "participants")
    files[SCRIPT] = r_script(study).encode()
    if isinstance(study.settings, SignatureSettings):
        files["model.json"] = study.model.to_json().encode()
    files["study.toml"] = format_plan(plan, folder).encode()
    files["provenance.json"] = _provenance(study)
    return files


def _check_not_read_from(study: Study, participants: Path) -> None:
    """New results replace the old ones, and with them what may be the only copy of the data."""
    for table in (study.data, *external_tables(study).values()):
        if (origin := origin_of(table)) and origin.path.resolve().parent == participants.resolve():
            raise DataError(
                f"The study read {origin.path}, which writing here without the participants' rows "
                "would remove. Ask for them again, or choose another output folder."
            )


def _provenance(study: Study) -> bytes:
    left_out = study.provenance.left_out_table().to_dict("records")
    record = vars(study.provenance) | {"left_out": left_out}
    return json.dumps(record, indent=1, ensure_ascii=False).encode()
