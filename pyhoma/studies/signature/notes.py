"""What a signature study met on its way, as notes for its provenance."""

import collections
import contextlib
import dataclasses
import itertools
import re
import threading
import warnings
from collections.abc import Iterator

import numpy as np

from pyhoma.measures.assessment import NAMES
from pyhoma.notes import Kind, Note
from pyhoma.prepare.prepared import INTERNAL, TRAINING
from pyhoma.prepare.steps import imputation_notes, missing, often_missing
from pyhoma.studies.signature.protocols.protocol import Analysis, Protocol, Samples
from r_bridge import RWarning

# Python has one set of warning filters per process, so studies on several threads take turns.
_recording = threading.RLock()


def of_analysis(samples: Samples, analysis: Analysis, protocol: Protocol) -> Iterator[Note]:
    """What the analysis had to fill in or skip."""
    model, settings = analysis.model, protocol.settings
    gaps = missing(samples.train.x)
    for note in imputation_notes(gaps[:, gaps.mean(axis=0) < settings.max_missing]):
        yield dataclasses.replace(note, cohort=TRAINING if samples.external else "")
    for name, cohort in samples.external.items():
        often = itertools.compress(cohort.x.names, often_missing(cohort.x, settings.max_missing))
        if sparse := [feature for feature in often if feature in model.signature]:
            yield dataclasses.replace(Kind.OFTEN_MISSING(names=sparse), cohort=name)
    if skipped := (settings.n_bootstrap or len(analysis.refits)) - len(analysis.refits):
        yield Kind.RESAMPLES_SKIPPED(count=skipped)
    internal, family = analysis.scores[INTERNAL], protocol.family
    if internal.folds is not None:
        lost = (folds[~family.measurable(internal.target, folds)] for folds in internal.folds)
        if count := sum(len(np.unique(folds)) for folds in lost):
            yield Kind.FOLDS_SKIPPED(metric=NAMES[family.metric], count=count)


@contextlib.contextmanager
def of_r() -> Iterator[list[Note]]:
    """Afterwards the list holds a counted note per kind of warning, as refits raise hundreds."""
    notes: list[Note] = []
    with _recording, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RWarning)
        yield notes
    kinds: collections.Counter[str] = collections.Counter()
    for one in caught:
        if issubclass(one.category, RWarning):
            kinds[re.sub(r"-\d+|\d+(?=th)", "n", " ".join(str(one.message).split()))] += 1
        else:
            warnings.warn_explicit(one.message, one.category, one.filename, one.lineno)
    notes += [Kind.R_WARNED(count=count, text=text) for text, count in sorted(kinds.items())]
