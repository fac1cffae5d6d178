"""A study's report and figures, as files."""

import importlib
from collections.abc import Sequence

from pyhoma.report.page import page_files
from pyhoma.report.sections import quality, record
from pyhoma.studies.study import Study


def report_files(study: Study, figures: Sequence[str] = ()) -> dict[str, bytes]:
    """`report.html`, and each of its figures in `figures/`: as SVG, PNG and any other formats."""
    page = importlib.import_module(f"pyhoma.report.sections.{study.kind}")
    title, *facts = page.heading(study)
    size = study.prepared.train.size
    subtitle = " · ".join(filter(None, [record.files(study.data), size, *facts]))
    sections = [*page.sections(study), quality.quality(study), record.provenance(study)]
    return page_files(title, subtitle, [quality.classed(one, study) for one in sections], figures)
