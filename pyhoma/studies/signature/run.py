"""The metabolite signature study, from the user's tables to its result."""

from typing import Any

import pandas as pd

from pyhoma.measures.scores import Scores
from pyhoma.provenance import Provenance, hash_tables, python_versions
from pyhoma.settings import as_dict, takes
from pyhoma.studies.signature import notes, tables
from pyhoma.studies.signature.inputs.keywords import Keywords, resolve
from pyhoma.studies.signature.inputs.leaks import guard
from pyhoma.studies.signature.inputs.samples import Samples, open_samples, screened
from pyhoma.studies.signature.protocols.change import follow_ups
from pyhoma.studies.signature.protocols.nested import Nested
from pyhoma.studies.signature.protocols.published import Published
from pyhoma.studies.signature.result import SignatureStudy
from r_bridge import session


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

    with notes.of_r() as r_notes:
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
        notes=(*notes.of_analysis(samples, analysis, resolved), *r_notes),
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
