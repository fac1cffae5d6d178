"""The metabolite signature study, from the user's tables to its result."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.errors import DataError
from pyhoma.families import FAMILIES
from pyhoma.limits import MAX_LEVELS
from pyhoma.prepare.cohorts import prepare
from pyhoma.prepare.prepared import TRAINING, Rules
from pyhoma.prepare.request import Request, request
from pyhoma.prepare.steps import take, unvarying, usable_columns
from pyhoma.reading.columns import check_roles
from pyhoma.scoring.cohorts import check_outcome_units, check_time_units, scored_part
from pyhoma.scoring.model import SignatureModel
from pyhoma.settings import check_applies, documented
from pyhoma.studies.participants import descriptions
from pyhoma.studies.signature import notes, tables
from pyhoma.studies.signature.change import follow_ups
from pyhoma.studies.signature.protocols import PROTOCOLS
from pyhoma.studies.signature.protocols.protocol import Samples
from pyhoma.studies.signature.result import SignatureStudy
from pyhoma.studies.signature.settings import SignatureSettings
from pyhoma.wording import listing
from r_bridge import session


@documented(SignatureSettings)
def metabolite_signature(
    train: pd.DataFrame,
    *,
    external: pd.DataFrame | Sequence[pd.DataFrame] | Mapping[str, pd.DataFrame] | None = None,
    **keywords: Any,
) -> SignatureStudy:
    """Choose and weigh features that predict the outcome, and measure how well they do.

    The model is an elastic net, fitted by R's glmnet. `external` is a table of other people to
    test on, or several in a list or dict; `where` filters the training table only. `groups` and
    `folds` also take a label per row. Every input is checked before R starts, and an empty
    signature is a result.
    """
    asked = request(SignatureSettings, train, keywords, external)
    given, procedure = asked.settings, PROTOCOLS[asked.settings.protocol]
    check_applies(given, "protocol", PROTOCOLS)
    rules = Rules(
        name=TRAINING,
        feature_gaps=given.impute,
        max_missing=given.max_missing,
        shared_features=given.shared_features,
        wanted=given.without,
        most_levels=MAX_LEVELS,
    )
    samples = prepare(asked, FAMILIES[given.family], procedure.rules(given, rules))
    _check(samples)
    if samples.train.outcome.ranked:
        raise DataError(
            f"inverse_normal: a signature predicts {samples.settings.outcome!r} for new people, "
            "who have no rank. Leave the outcome out of it, and take its log if it is skewed."
        )
    if given.describe:
        descriptions(samples, training=True)  # for its checks
    protocol = procedure(samples)
    follow_ups(samples)  # for its checks, before R starts
    versions = session.versions()
    with notes.of_r() as r_notes:
        samples = _scored(samples, protocol.refusals(samples), asked)
        visits, unfollowed = follow_ups(samples)
        analysis = protocol.analyse(samples)
        rivals = protocol.rivals(samples)
        computed: dict[str, Any] = {
            **tables.of_scores(analysis, rivals, protocol),
            **tables.of_model(analysis, samples, protocol),
            **tables.of_change(analysis, visits, protocol),
            **tables.of_permutations(analysis, protocol),
        }
    noted = [*notes.of_analysis(samples, analysis, protocol), *r_notes]
    return SignatureStudy(
        settings=protocol.settings,
        provenance=samples.provenance(
            protocol.settings, notes=noted, left_out=unfollowed, versions=versions
        ),
        prepared=samples,
        data=asked.data,
        external=asked.external,
        model=_knowing_its_table(analysis.model, samples, asked.data),
        scores={tables.SIGNATURE: analysis.scores, **rivals},
        tuning_folds=analysis.tuning_folds,
        n_fits=analysis.n_fits,
        n_empty_fits=analysis.n_empty,
        n_refits=len(analysis.refits),
        **computed,
    )


def _scored(
    samples: Samples, refusals: dict[str, list[str | None]], asked: Request[SignatureSettings]
) -> Samples:
    """Without the external participants whom the saved model would not score."""
    external, left_out = dict(samples.external), list(samples.left_out)
    for name, reasons in refusals.items():
        table = asked.external.get(name, asked.data)  # a test set is part of the first table
        if not samples.settings.confirm_units:
            median = float(np.median(samples.train.measured.y))
            place, own = f"the {samples.called(name)}", samples.train.target
            check_outcome_units(external[name], median, place)
            if own.time is not None:
                rate = (own.w @ own.y) / (own.w @ own.followed)
                check_time_units(external[name], own.time.max(), rate, place)
        external[name], omissions = scored_part(external[name], reasons, table, name)
        left_out += omissions
    return dataclasses.replace(samples, external=external, left_out=tuple(left_out))


def _knowing_its_table(
    model: SignatureModel, samples: Samples, table: pd.DataFrame
) -> SignatureModel:
    """So that an evaluation on the whole table can tell that the training cohort is in it."""
    if len(table) - len(samples.train.rows) < 10:  # The two summaries could tell of those few.
        return model
    return dataclasses.replace(model, drawn_from=model.summary_of(table))


def _check(samples: Samples) -> None:
    """What only a signature asks of its settings, once the columns are known."""
    settings, design, x = samples.settings, samples.design, samples.train.x
    if unknown := [name for name in settings.scale_separately if name not in samples.external]:
        known = listing(list(samples.external)) or "none"
        raise DataError(
            f"scale_separately: no external cohort is {unknown[0]!r}; there are {known}."
        )
    check_roles({"covariates": settings.covariates, "folds": settings.folds})
    if strays := sorted(set(settings.without) - set(settings.features)):
        raise DataError(f"without: {listing(strays)} must be among the features.")
    usable = design.is_feature & usable_columns(x, settings.max_missing)
    if not (usable & ~design.marking(settings.without)).any():
        raise DataError("without: no feature would be left. Name fewer.")
    for name in design.covariates:
        if unvarying(take(x, columns=design.marking(design.names_of(name)))).all():
            raise DataError(f"The covariate {name!r} does not vary. Leave it out.")
