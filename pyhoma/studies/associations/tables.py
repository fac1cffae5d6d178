"""A study's results as tables. Every share of variance is of the original, from 0 to 1."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pyhoma.studies.associations.checks import Check
from pyhoma.studies.associations.fitted import FittedAssociations
from pyhoma.studies.associations.settings import block_name
from pyhoma.studies.associations.stage_model import NetModel
from pyhoma.studies.associations.stages import Stage


def of_study(study: FittedAssociations) -> dict[str, pd.DataFrame]:
    """The tables of the models. Those of blocks and of inference come only if there are any."""
    tables = {
        "summary": summary(study),
        "features": features(study),
        "checks": checks(study),
        "variance_partition": stacked(
            {name: _partition(study, stage) for name, stage in study.stages.items()}, "stage"
        ),
        "components": stacked(
            {name: model.components for name, model in models(study).items()}, "model"
        ),
    }
    if both := _checks_of(study):
        found = {check.stage.name: _features(check.stage) for check in both}
        tables["check_features"] = stacked(found, "check")
    if study.blocks:
        tables["blocks"] = blocks(study)
    if modelled := {name: block.model for name, block in study.blocks.items() if block.model}:
        found = {name: _model_features(m, m.predictive) for name, m in modelled.items()}
        tables["block_features"] = stacked(found, "block")
    if study.settings.n_permutations:
        tables["permutation_test"] = _permutation_test(study)
    if study.bootstrap:
        tables["changes"] = study.bootstrap.changes
        tables["feature_changes"] = study.bootstrap.feature_changes
    return tables


def models(study: FittedAssociations) -> dict[str, NetModel]:
    """Every model by a name of its own: the stages', the checks' and the blocks'."""
    stages = [*study.stages.values(), *(check.stage for check in _checks_of(study))]
    blocks = {block_name(name): b.model for name, b in study.blocks.items() if b.model}
    return {stage.name: stage.model for stage in stages} | blocks


def summary(study: FittedAssociations) -> pd.DataFrame:
    """A row per stage."""
    rows = []
    for stage in study.stages.values():
        row = {"stage": stage.name, **_figures(stage)}
        if study.settings.n_permutations:
            row["p_value"] = stage.permutation.p_value if stage.permutation else np.nan
        rows.append(
            row | {"count_share": stage.model.count_share, "at_ceiling": stage.model.fit.at_ceiling}
        )
    return pd.DataFrame(rows)


def checks(study: FittedAssociations) -> pd.DataFrame:
    """The final stage, and beside it the leftover check and the whole-block adjustment."""
    scored = study.whole_block.compared if study.whole_block else study.final
    rows = [{"check": "target scores" if study.overruled else "final stage", **_figures(scored)}]
    for check in _checks_of(study):
        verdict = {
            "agrees": check.agrees,
            "furthest_column": check.column,
            "net_correlation": check.correlation,
            "expected_correlation": check.expected,
        }
        rows.append({"check": check.stage.name, **_figures(check.stage), **verdict})
    return pd.DataFrame(rows)


def scores(study: FittedAssociations) -> pd.DataFrame:
    """A row per participant: the blocks' scores, and each stage's target score."""
    blocks = [b.scores for b in study.blocks.values() if study.settings.block_adjustment != "span"]
    targets = {f"target score, {name}": stage.model.score for name, stage in study.stages.items()}
    table = pd.concat([*blocks, pd.DataFrame(targets, study.variables.rows)], axis=1)
    return table.set_axis(table.index.to_flat_index()).reset_index(names="row")


def _checks_of(study: FittedAssociations) -> list[Check]:
    return [check for check in (study.leftover, study.whole_block) if check]


def stacked(tables: Mapping[str, pd.DataFrame], key: str) -> pd.DataFrame:
    """The tables one below another, with their names in the column `key`."""
    return pd.concat(tables, names=[key]).reset_index(level=0).reset_index(drop=True)


def _figures(stage: Stage) -> dict[str, Any]:
    return {
        "n_components": stage.model.n_components,
        "outcome_variance_left": stage.outcome_variance_left,
        "feature_variance_left": stage.variance_left.mean(),
        "outcome_variance_explained": stage.outcome_variance_explained,
        "outcome_variance_predicted": stage.outcome_variance_predicted,
        "feature_variance_explained": stage.variance_explained.mean(),
        "q2": stage.model.q2,
        "predictive": stage.predictive,
    }


def _model_features(model: NetModel, predictive: bool) -> pd.DataFrame:
    table = model.features.reset_index(names="feature")
    table.insert(1, "predictive", predictive)
    return table


def _features(stage: Stage) -> pd.DataFrame:
    table = _model_features(stage.model, stage.predictive)
    left, explained = stage.variance_left.to_numpy(), stage.variance_explained.to_numpy()
    table = table.assign(
        variance_left=left, variance_explained=explained, variance_unexplained=left - explained
    )
    if test := stage.permutation:
        return table.assign(p_value=test.feature_p, p_familywise=test.feature_p_familywise)
    return table


def features(study: FittedAssociations) -> pd.DataFrame:
    """A row per stage and feature."""
    table = stacked({name: _features(stage) for name, stage in study.stages.items()}, "stage")
    if study.bootstrap:
        for end in ("lower", "upper"):
            table[f"bootstrap_{end}"] = study.bootstrap.intervals[end]
    return table


def _partition(study: FittedAssociations, stage: Stage) -> pd.DataFrame:
    variables, (n_columns, n_sources) = study.variables, stage.partition.shape
    roles = np.full(n_columns, "score", dtype=object)
    roles[: len(variables.names)] = "covariate"
    roles[0], roles[variables.features] = "outcome", "feature"
    columns = {
        "column": stage.partition.index.repeat(n_sources),
        "role": roles.repeat(n_sources),
        "source": np.tile(stage.partition.columns, n_columns),
        "share": stage.partition.to_numpy().ravel(),
    }
    return pd.DataFrame(columns)


def blocks(study: FittedAssociations) -> pd.DataFrame:
    """A row per block."""
    rows = []
    for name, block in study.blocks.items():
        row = {
            "block": name,
            "adjustment": study.settings.block_adjustment,
            "n_columns": len(block.columns),
            "n_components": block.n_components,
            "block_variance_explained": block.block_variance_explained,
            "outcome_variance_explained": block.outcome_variance_explained,
        }
        if model := block.model:
            row |= {
                "q2": model.q2,
                "count_share": model.count_share,
                "at_ceiling": model.fit.at_ceiling,
            }
        rows.append(row)
    return pd.DataFrame(rows)


def _permutation_test(study: FittedAssociations) -> pd.DataFrame:
    rows = [
        (name, len(test.null), test.statistic, np.quantile(test.null, 0.95), test.p_value)
        for name, stage in study.stages.items()
        if (test := stage.permutation)
    ]
    return pd.DataFrame(
        rows, columns=["stage", "n_permutations", "statistic", "null_95", "p_value"]
    )
