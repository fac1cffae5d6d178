"""A methods paragraph's shared sentences, and the references that it cites."""

from collections.abc import Iterable, Iterator

from pyhoma.report.page import Items, Section
from pyhoma.settings import StudySettings
from pyhoma.studyfile.plan import Study
from pyhoma.wording import counted, joined

_REFERENCES = {
    "Baumeister et al. 2024": "Baumeister, Aadland, Linington and Kvalheim (2024). BMC "
    "Bioinformatics 25:51. doi:10.1186/s12859-024-05660-6",
    "DeLong et al. 1988": "DeLong, DeLong and Clarke-Pearson (1988). Biometrics 44:837–845.",
    "Freedman and Lane 1983": "Freedman and Lane (1983). Journal of Business & Economic "
    "Statistics 1:292–298.",
    "Friedman et al. 2010": "Friedman, Hastie and Tibshirani (2010). Journal of Statistical "
    "Software 33(1):1–22. doi:10.18637/jss.v033.i01",
    "Kvalheim et al. 2022": "Kvalheim, Rajalahti and Aadland (2022). Metabolomics 18. "
    "doi:10.1007/s11306-022-01931-6",
    "LeDell et al. 2015": "LeDell, Petersen and van der Laan (2015). Electronic Journal of "
    "Statistics 9:1583–1607.",
    "Matthews et al. 1985": "Matthews et al. (1985). Diabetologia 28:412–419.",
    "Nadeau and Bengio 2003": "Nadeau and Bengio (2003). Machine Learning 52:239–281.",
    "Robin et al. 2011": "Robin et al. (2011). BMC Bioinformatics 12:77. "
    "doi:10.1186/1471-2105-12-77",
    "SATIN and GLYNDIET study": "The SATIN and GLYNDIET study: Plasma metabolites associated with "
    "homeostatic model assessment of insulin resistance: metabolite-model design and external "
    "validation.",
    "Stekhoven and Bühlmann 2012": "Stekhoven and Bühlmann (2012). Bioinformatics 28:112–118. "
    "doi:10.1093/bioinformatics/btr597",
    "Zou and Hastie 2005": "Zou and Hastie (2005). Journal of the Royal Statistical Society B "
    "67:301–320.",
}


def section(study: Study, sentences: Iterable[str]) -> Section:
    """The study's own sentences between the shared ones, and then whatever they cite."""
    settings, versions = study.settings, study.provenance.versions
    software = (
        f"The analysis used pyhoma {versions['pyhoma-r']}, with seed {settings.seed} in R's random "
        f"number generator{' and its rounding sampler' * (settings.sample_kind == 'rounding')}."
    )
    paragraph = " ".join([*_preparation(settings), *sentences, software])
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
