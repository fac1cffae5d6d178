"""Every plot. A `plot_` function takes a result and `ax=`, and returns the axes.

A `compare_` function makes a figure of several panels, and returns their axes. None computes a
statistic, and none touches pyplot or matplotlib's settings.
"""

from pyhoma.report.plots.coefficients import (
    plot_coefficients,
    plot_cv_curve,
    plot_selection_frequency,
)
from pyhoma.report.plots.components import plot_components, plot_split_errors
from pyhoma.report.plots.estimates import plot_classes, plot_forest, plot_subgroups, plot_volcano
from pyhoma.report.plots.exploration import (
    compare_features,
    plot_correlations,
    plot_loadings,
    plot_normal_probability,
    plot_outcome_correlations,
    plot_outliers,
    plot_pca,
    plot_scores,
    plot_scree,
)
from pyhoma.report.plots.flow import plot_flow
from pyhoma.report.plots.incidence import plot_incidence
from pyhoma.report.plots.performance import (
    plot_calibration,
    plot_change,
    plot_decision_curve,
    plot_predicted,
    plot_roc,
)
from pyhoma.report.plots.permutation import plot_permutation
from pyhoma.report.plots.score import plot_score_associations
from pyhoma.report.plots.selectivity import (
    compare_stages,
    plot_leftover,
    plot_profile,
    plot_selectivity,
)
from pyhoma.report.plots.variance import compare_measures, plot_predictive_variance, plot_variance

__all__ = [
    "compare_features",
    "compare_measures",
    "compare_stages",
    "plot_calibration",
    "plot_change",
    "plot_classes",
    "plot_coefficients",
    "plot_components",
    "plot_correlations",
    "plot_cv_curve",
    "plot_decision_curve",
    "plot_flow",
    "plot_forest",
    "plot_incidence",
    "plot_leftover",
    "plot_loadings",
    "plot_normal_probability",
    "plot_outcome_correlations",
    "plot_outliers",
    "plot_pca",
    "plot_permutation",
    "plot_predicted",
    "plot_predictive_variance",
    "plot_profile",
    "plot_roc",
    "plot_score_associations",
    "plot_scores",
    "plot_scree",
    "plot_selection_frequency",
    "plot_selectivity",
    "plot_split_errors",
    "plot_subgroups",
    "plot_variance",
    "plot_volcano",
]
