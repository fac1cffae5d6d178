"""A methods paragraph's shared sentences, and the references that it cites."""

from collections.abc import Iterable, Iterator

from pyhoma.report.page import Items, Section
from pyhoma.settings import StudySettings
from pyhoma.studyfile.plan import Study
from pyhoma.wording import counted, joined

_REFERENCES = {
    "Baumeister et al. 2024": "Baumeister, Aadland, Linington and Kvalheim (2024). BMC "
    "Bioinformatics 25:51. doi:10.1186/s12859-024-05660-6",
    "DeLong et al. 1988": "DeLong ER, DeLong DM and Clarke-Pearson DL (1988). Comparing the areas "
    "under two or more correlated receiver operating characteristic curves: a nonparametric "
    "approach. Biometrics 44:837–845.",
    "Friedman et al. 2010": "Friedman J, Hastie T and Tibshirani R (2010). Regularization paths "
    "for generalized linear models via coordinate descent. Journal of Statistical Software "
    "33(1):1–22. doi:10.18637/jss.v033.i01",
    "Kvalheim et al. 2022": "Kvalheim, Rajalahti and Aadland (2022). Metabolomics. "
    "doi:10.1007/s11306-022-01931-6",
    "LeDell et al. 2015": "LeDell E, Petersen M and van der Laan M (2015). Computationally "
    "efficient confidence intervals for cross-validated area under the ROC curve estimates. "
    "Electronic Journal of Statistics 9(1):1583–1607. doi:10.1214/15-EJS1035",
    "Matthews et al. 1985": "Matthews et al. (1985), as cited in Kvalheim, Rajalahti and Aadland "
    "(2022), doi:10.1007/s11306-022-01931-6",
    "Robin et al. 2011": "Robin X, Turck N, Hainard A, Tiberti N, Lisacek F, Sanchez J and Müller "
    "M (2011). pROC: an open-source package for R and S+ to analyze and compare ROC curves. BMC "
    "Bioinformatics 12:77. doi:10.1186/1471-2105-12-77",
    "SATIN and GLYNDIET study": "The SATIN and GLYNDIET study: Plasma metabolites associated with "
    "homeostatic model assessment of insulin resistance: metabolite-model design and external "
    "validation.",
    "Stekhoven and Bühlmann 2012": "Stekhoven DJ and Bühlmann P (2012). MissForest: nonparametric "
    "missing value imputation for mixed-type data. Bioinformatics 28(1):112–118. "
    "doi:10.1093/bioinformatics/btr597",
}


def section(study: Study, sentences: Iterable[str]) -> Section:
    """The study's own sentences with the shared ones, and then whatever they cite."""
    settings, versions = study.settings, study.provenance.versions
    software = (
        f"The analysis used pyhoma {versions['pyhoma-r']}, with seed {settings.seed} in R's random "
        f"number generator{' and its rounding sampler' * (settings.sample_kind == 'rounding')}."
    )
    opening, *rest = sentences
    paragraph = " ".join([opening, *_preparation(settings), *rest, software])
    cited = [reference for key, reference in _REFERENCES.items() if key in paragraph]
    return Section("Methods", [paragraph, "References:", Items(cited)])


def _preparation(settings: StudySettings) -> Iterator[str]:
    if settings.glucose is not None:
        factor = f", at {settings.insulin_factor:g} pmol/L per µU/mL"
        factor *= "pmol" in str(settings.insulin_unit).lower()
        yield (
            f"HOMA-IR was computed from glucose ({settings.glucose_unit}) and insulin "
            f"({settings.insulin_unit}{factor}) (Matthews et al. 1985)."
        )
    if logged := set(settings.log):
        features = logged.intersection(settings.features)
        what = [name for name in settings.log if name not in features]
        if features:
            every = len(features) == len(settings.features)
            what.insert(1, "every feature" if every else counted(len(features), "feature"))
        offset = f", after adding {settings.log_offset:g}" * bool(settings.log_offset)
        yield f"Natural logarithms were taken of {joined(what)}{offset}."
