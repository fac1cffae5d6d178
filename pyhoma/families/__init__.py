"""The kinds of outcome. All that differs between them is here, and nothing else asks which."""

from typing import Literal

from pyhoma.families.binomial import Binomial
from pyhoma.families.family import Family
from pyhoma.families.gaussian import Gaussian

FamilyName = Literal["binomial", "gaussian"]

BINOMIAL, GAUSSIAN = Binomial(), Gaussian()
FAMILIES: dict[str, Family] = {family.name: family for family in (BINOMIAL, GAUSSIAN)}

__all__ = ["BINOMIAL", "FAMILIES", "GAUSSIAN", "Family", "FamilyName"]
