"""A study's report and figures, as files."""

from pyhoma.report.page import page_files
from pyhoma.report.sections import record
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studyfile.plan import Study
from pyhoma.wording import counted


def report_files(study: Study) -> dict[str, bytes]:
    """`report.html`, and each of its figures as `figures/NAME.svg` and `figures/NAME.png`."""
    outcome = study.settings.outcome
    # Each study loads only its own modules.
    if isinstance(study, AssociationStudy):
        from pyhoma.report.sections import associations

        title, sections = f"Net associations with {outcome}", associations.sections(study)
        n_rows, n_features = len(study.variables.rows), len(study.final.model.features)
        design = counted(len(study.stages), "adjustment stage")
    else:
        from pyhoma.report.sections import signature

        title, sections = f"Metabolite signature of {outcome}", signature.sections(study)
        n_rows, n_features = study.cohorts["n"].iloc[0], len(study.model.design.features)
        design = f"{study.protocol} protocol"
    facts = [record.files(study.data), counted(n_rows, "row"), counted(n_features, "feature")]
    subtitle = " · ".join(filter(None, [*facts, design]))
    return page_files(title, subtitle, [*sections, record.provenance(study)])
