"""What every model of both publications has in common."""

from collections.abc import Callable
from functools import partial

from pyhoma.crosscheck.publications.printed import SEED
from pyhoma.crosscheck.publications.source import OUTCOME
from pyhoma.studies.associations.result import AssociationStudy
from pyhoma.studies.associations.run import net_associations

# Paper 1 prints no seed, so it takes that of the case study.
fit: Callable[..., AssociationStudy] = partial(
    net_associations, outcome=OUTCOME, seed=SEED, block_adjustment="target"
)
