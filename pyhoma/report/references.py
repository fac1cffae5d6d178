"""The literature that a methods text can cite."""

from typing import NamedTuple


class Reference(NamedTuple):
    """As in a sentence, and as in the list."""

    short: str
    full: str


class Citations:
    """Call it with keys of `REFERENCES` for "(Author 2000)". It remembers what was cited."""

    def __init__(self) -> None:
        self._cited: set[str] = set()

    def __call__(self, *keys: str) -> str:
        self._cited.update(keys)
        return f"({'; '.join(REFERENCES[key].short for key in keys)})"

    def in_full(self) -> list[str]:
        """The reference list, in alphabetical order."""
        return sorted(REFERENCES[key].full for key in self._cited)


REFERENCES = {
    "mvpa": Reference(
        "Baumeister et al. 2024",
        "Baumeister, Aadland, Linington and Kvalheim (2024). BMC Bioinformatics 25:51. "
        "doi:10.1186/s12859-024-05660-6",
    ),
    "coxnet": Reference(
        "Simon et al. 2011",
        "Simon N, Friedman J, Hastie T and Tibshirani R (2011). Regularization paths for Cox's "
        "proportional hazards model via coordinate descent. Journal of Statistical Software "
        "39(5):1–13. doi:10.18637/jss.v039.i05",
    ),
    "survival": Reference(
        "Therneau and Grambsch 2000",
        "Therneau TM and Grambsch PM (2000). Modeling Survival Data: Extending the Cox Model. "
        "Springer, New York.",
    ),
    "FDR": Reference(
        "Benjamini and Hochberg 1995",
        "Benjamini Y and Hochberg Y (1995). Controlling the false discovery rate: a practical and "
        "powerful approach to multiple testing. Journal of the Royal Statistical Society Series B "
        "57:289–300. doi:10.1111/j.2517-6161.1995.tb02031.x",
    ),
    "DeLong": Reference(
        "DeLong et al. 1988",
        "DeLong ER, DeLong DM and Clarke-Pearson DL (1988). Comparing the areas under two or "
        "more correlated receiver operating characteristic curves: a nonparametric approach. "
        "Biometrics 44:837–845.",
    ),
    "glmnet": Reference(
        "Friedman et al. 2010",
        "Friedman J, Hastie T and Tibshirani R (2010). Regularization paths for generalized "
        "linear models via coordinate descent. Journal of Statistical Software 33(1):1–22. "
        "doi:10.18637/jss.v033.i01",
    ),
    "net associations": Reference(
        "Kvalheim et al. 2022",
        "Kvalheim, Rajalahti and Aadland (2022). Metabolomics. doi:10.1007/s11306-022-01931-6",
    ),
    "cvAUC": Reference(
        "LeDell et al. 2015",
        "LeDell E, Petersen M and van der Laan M (2015). Computationally efficient confidence "
        "intervals for cross-validated area under the ROC curve estimates. Electronic Journal "
        "of Statistics 9(1):1583–1607. doi:10.1214/15-EJS1035",
    ),
    "HOMA": Reference(
        "Matthews et al. 1985",
        "Matthews et al. (1985), as cited in Kvalheim, Rajalahti and Aadland (2022), "
        "doi:10.1007/s11306-022-01931-6",
    ),
    "PLS": Reference(
        "Martens and Næs 1989",
        "Martens H and Næs T (1989). Multivariate calibration. Chichester: Wiley.",
    ),
    "PPCA": Reference(
        "Tipping and Bishop 1999",
        "Tipping ME and Bishop CM (1999). Probabilistic principal component analysis. Journal of "
        "the Royal Statistical Society, Series B 61(3):611–622.",
    ),
    "pROC": Reference(
        "Robin et al. 2011",
        "Robin X, Turck N, Hainard A, Tiberti N, Lisacek F, Sanchez J and Müller M (2011). "
        "pROC: an open-source package for R and S+ to analyze and compare ROC curves. BMC "
        "Bioinformatics 12:77. doi:10.1186/1471-2105-12-77",
    ),
    "signature": Reference(
        "SATIN and GLYNDIET study",
        "The SATIN and GLYNDIET study: Plasma metabolites associated with homeostatic model "
        "assessment of insulin resistance: metabolite-model design and external validation.",
    ),
    "missForest": Reference(
        "Stekhoven and Bühlmann 2012",
        "Stekhoven DJ and Bühlmann P (2012). MissForest: nonparametric missing value imputation "
        "for mixed-type data. Bioinformatics 28(1):112–118. doi:10.1093/bioinformatics/btr597",
    ),
}
