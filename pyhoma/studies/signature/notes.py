"""What a signature study met on its way, as sentences for its provenance."""

import collections
import contextlib
import itertools
import re
import threading
import warnings
from collections.abc import Iterator

import numpy as np

from pyhoma.measures.scores import in_two_class_folds
from pyhoma.prepare.sources import warnings_of
from pyhoma.scoring.preparation import often_missing, take
from pyhoma.studies.signature.inputs.roles import INTERNAL
from pyhoma.studies.signature.inputs.samples import Samples
from pyhoma.studies.signature.protocols.analysis import Analysis
from pyhoma.studies.signature.settings import SignatureSettings
from pyhoma.wording import counted, listing
from r_bridge import RWarning

# Python has one set of warning filters per process, so studies on several threads take turns.
_recording = threading.RLock()


def of_analysis(samples: Samples, analysis: Analysis, resolved: SignatureSettings) -> Iterator[str]:
    """Signs of a leaked outcome first, then what was done to each cohort or passed over."""
    train, model = samples.train, analysis.model
    used = take(train.x, columns=samples.design.marking([*model.signature, *model.design.numeric]))
    yield from warnings_of(used.names, used.values, train.values, resolved)
    for name, sample in samples.all.items():
        yield from (f"In the {name} cohort: {note}" for note in sample.cohort.notes)
    for name, sample in samples.external.items():
        often = itertools.compress(sample.x.names, often_missing(sample.x, resolved.max_missing))
        if sparse := [feature for feature in often if feature in model.signature]:
            yield f"In the {name} cohort, {listing(sparse)} (in the signature) is often missing."
    if passed_over := (resolved.n_bootstrap or len(analysis.refits)) - len(analysis.refits):
        yield f"Passed over {counted(passed_over, 'resample')} with too few people to tune on."
    internal = analysis.scores[INTERNAL]
    if internal.folds is not None and resolved.family == "binomial":
        one_class = (
            folds[~in_two_class_folds(internal.observed, folds)] for folds in internal.folds
        )
        if count := sum(len(np.unique(folds)) for folds in one_class):
            yield f"The AUC leaves out {counted(count, 'outer fold')} with one class only."


@contextlib.contextmanager
def of_r() -> Iterator[list[str]]:
    """Afterwards the list holds a counted note per kind of warning, as refits raise hundreds."""
    notes: list[str] = []
    with _recording, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RWarning)
        yield notes
    kinds: collections.Counter[str] = collections.Counter()
    for one in caught:
        if issubclass(one.category, RWarning):
            kinds[re.sub(r"-\d+|\d+(?=th)", "n", " ".join(str(one.message).split()))] += 1
        else:
            warnings.warn_explicit(one.message, one.category, one.filename, one.lineno)
    notes += [f'R warned {counted(n, "time")}: "{text}".' for text, n in sorted(kinds.items())]
