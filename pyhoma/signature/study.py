"""The metabolite signature study, from the user's tables to its result."""

import collections
import contextlib
import itertools
import re
import threading
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.data.columns import listing
from pyhoma.provenance import Provenance, hash_tables, python_versions
from pyhoma.settings import as_dict, takes
from pyhoma.signature import tables
from pyhoma.signature.evaluation.scores import Scores, in_two_class_folds
from pyhoma.signature.inputs.keywords import Keywords, resolve
from pyhoma.signature.inputs.leaks import guard
from pyhoma.signature.inputs.roles import INTERNAL
from pyhoma.signature.inputs.samples import Samples, open_samples, screened
from pyhoma.signature.inputs.sources import warnings_of
from pyhoma.signature.protocols.analysis import Analysis
from pyhoma.signature.protocols.change import follow_ups
from pyhoma.signature.protocols.nested import Nested
from pyhoma.signature.protocols.published import Published
from pyhoma.signature.result import SignatureStudy
from pyhoma.signature.scoring.preparation import often_missing, take
from pyhoma.signature.settings import SignatureSettings
from pyhoma.wording import counted
from r_bridge import RWarning, session

# Python has one set of warning filters per process, so studies on several threads take turns.
_recording = threading.RLock()


@takes(Keywords)
def metabolite_signature(train: pd.DataFrame, keywords: Keywords) -> SignatureStudy:
    """Choose and weigh features that predict the outcome, and measure how well they do.

    The model is an elastic net, fitted by R's glmnet. `where` filters the training table only.
    Every input is checked before R starts, and an empty signature is a result.
    """
    train, external, settings = resolve(train, as_dict(keywords))
    samples = guard(open_samples(train, external, settings))
    usable = screened(samples)
    if samples.settings.protocol == "published":
        protocol: Nested | Published = Published(samples := usable)
    else:
        protocol = Nested(samples)  # which screens the features again in every fold
    resolved = protocol.settings
    visits, unfollowed = follow_ups(samples)
    cohort_table = tables.characteristics(samples)
    versions = python_versions() | session.versions()

    with _r_warnings() as r_notes:
        analysis = protocol.analyse(samples)
        others = _other_models(protocol, samples)
        computed: dict[str, Any] = {
            **tables.of_scores(analysis, others, resolved),
            **tables.of_model(analysis, samples, resolved),
            **tables.of_change(analysis, visits, resolved),
            **tables.of_permutations(analysis, resolved),
        }
    cohorts = [sample.cohort for sample in samples.all.values()]
    provenance = Provenance(
        settings=as_dict(resolved),
        seed=resolved.seed,
        versions=versions,
        input_hash=hash_tables([train, *external.values()]),
        left_out=(*(o for c in cohorts for o in c.left_out), *usable.left_out, *unfollowed),
        notes=(*_notes(samples, analysis, resolved), *r_notes),
    )
    return SignatureStudy(
        settings=resolved,
        provenance=provenance,
        data=train,
        external=external,
        model=analysis.model,
        scores={tables.SIGNATURE: analysis.scores, **others},
        rows={name: c.table.index for name, c in zip(analysis.scores, cohorts, strict=True)},
        tuning_folds=analysis.tuning_folds,
        n_fits=analysis.n_fits,
        n_empty_fits=analysis.n_empty,
        n_refits=len(analysis.refits),
        cohort_table=cohort_table,
        **computed,
    )


def _other_models(protocol: Nested | Published, samples: Samples) -> dict[str, dict[str, Scores]]:
    others = {}
    if isinstance(protocol, Nested) and samples.design.covariates:
        others["covariates only"] = protocol.covariates_only(samples)
    if without := samples.settings.without:
        name = f"without {without[0] if len(without) == 1 else f'{len(without)} features'}"
        others[name] = protocol.analyse(samples.without(without), in_full=False).scores
    return others


def _notes(samples: Samples, analysis: Analysis, resolved: SignatureSettings) -> Iterator[str]:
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
def _r_warnings() -> Iterator[list[str]]:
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
