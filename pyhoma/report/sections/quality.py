"""The section on how well the features were measured, and their classes in every table."""

from dataclasses import replace

from pyhoma.reading.annotations import classes_in
from pyhoma.reading.quality import HIGH_CV, with_classes
from pyhoma.report.page import Section, Table
from pyhoma.studies.study import Study
from pyhoma.wording import counted

_HEADINGS = {"missing": "Missing, %", "below_limit": "Below the limit, %", "qc_cv": "CV in QC, %"}


def quality(study: Study) -> Section:
    """Left out if every value was measured and there are no QC samples."""
    table = study.quality()
    if table is None:
        return Section("Quality control", [])
    text = (
        f"Of {counted(len(table), 'feature')}, {(table['missing'] > 0).sum():,} had missing values "
        f"and {(table['below_limit'] > 0).sum():,} had values below the detection limit."
    )
    if (cv := table["qc_cv"].dropna()).size:
        text += (
            f" In the QC samples the median CV was {cv.median():.1%}, and "
            f"{counted(int((cv > HIGH_CV).sum()), 'feature')} had a CV above {HIGH_CV:.0%}."
        )
    shares = table[list(_HEADINGS)].dropna(axis=1, how="all")
    shown = (
        table[["feature"]].join(100 * shares).rename(columns={"feature": "Feature", **_HEADINGS})
    )
    shown = shown.loc[shares.max(axis=1).sort_values(ascending=False, kind="stable").index]
    caption = "The worst first. max_missing, max_below and max_cv exclude features by these."
    return Section("Quality control", [text, Table("Features", shown, caption, csv="quality")])


def classed(section: Section, study: Study) -> Section:
    """With the features' classes in each table that lists features."""
    parts, known = list(section.parts), classes_in(study.data)
    for at, part in enumerate(parts):
        if isinstance(part, Table):
            parts[at] = replace(part, frame=with_classes(part.frame, known))
    return replace(section, parts=parts)
