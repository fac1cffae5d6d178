"""The kinds of outcome. All that differs between them is here, and nothing else asks which."""

from typing import Literal

from pyhoma.families.binomial import Binomial
from pyhoma.families.cox import Cox
from pyhoma.families.family import Family
from pyhoma.families.gaussian import Gaussian

FamilyName = Literal["binomial", "gaussian", "cox"]

BINOMIAL, GAUSSIAN, COX = Binomial(), Gaussian(), Cox()
FAMILIES: dict[str, Family] = {family.name: family for family in (BINOMIAL, GAUSSIAN, COX)}

__all__ = ["BINOMIAL", "COX", "FAMILIES", "GAUSSIAN", "Family", "FamilyName"]
