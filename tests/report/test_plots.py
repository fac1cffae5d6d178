"""The plot functions draw a result's own numbers, where the user asks."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import pyhoma
from pyhoma.report import plots
from tests.report.reading import associations, cohort

OF_OTHERS = {
    "plot_calibration", "plot_change", "plot_coefficients", "plot_cv_curve",
    "plot_decision_curve", "plot_predicted", "plot_roc", "plot_selection_frequency",
    "plot_classes", "plot_forest", "plot_subgroups", "plot_volcano", "plot_incidence",
    "plot_score_associations",
}  # fmt: skip


@pytest.fixture(scope="module")
def study():
    return associations(cohort(), n_permutations=19)


def bar_ends(bars):
    return np.array([path.vertices[1, 0] for path in bars.get_paths()])


@pytest.mark.parametrize(
    "name", [name for name in plots.__all__ if name[:5] == "plot_" and name not in OF_OTHERS]
)
def test_a_plot_draws_on_the_given_axes_only(study, name):
    figure = Figure(figsize=(5, 3))
    other, ax = figure.subplots(1, 2)
    assert getattr(plots, name)(study, ax=ax) is ax
    assert ax.has_data() and not other.has_data()
    assert list(figure.get_size_inches()) == [5, 3]


def test_stages_share_an_axis_that_holds_their_ratios_and_bands(study):
    axes = plots.compare_stages(list(study.stages.values()))
    assert len({ax.get_xlim() for ax in axes}) == 1
    for ax, stage in zip(axes, study.stages.values(), strict=True):
        features = stage.model.features
        assert list(bar_ends(ax.collections[-1])) == list(features["selectivity_ratio"])
        bands = features[["selectivity_ratio_lower", "selectivity_ratio_upper"]]
        np.testing.assert_array_equal(ax.lines[-1].get_xdata().reshape(-1, 3)[:, :2], bands)


def test_the_variance_plot_stacks_to_100(study):
    *_, last_covariate, left = plots.plot_variance(study).collections
    np.testing.assert_allclose(bar_ends(left), 100)
    assert 100 - bar_ends(last_covariate)[0] == pytest.approx(
        100 * study.final.outcome_variance_left
    )


def test_estimators_and_explorations_plot_too():
    table = cohort()
    model = pyhoma.TargetProjectionCV(n_splits=20).fit(table[["x0", "x1", "x2"]], table["y"])
    ax = plots.plot_selectivity(model, quantity="vip")
    assert list(bar_ends(ax.collections[-1])) == list(model.vip_)
    assert ">VIP</text>" in ax.figure._repr_svg_()
    medians = plots.plot_components(model).lines[0].get_ydata()
    np.testing.assert_allclose(medians, np.median(model.cv_errors_, axis=0))
    assert len(plots.plot_pca(pyhoma.pca(table)).lines[0].get_xdata()) == len(table)
    found = pyhoma.correlations(table, against="y", method="spearman")
    assert plots.plot_correlations(found).get_xlabel() == "Spearman correlation with y"


def test_a_wrong_name_lists_the_choices(study):
    with pytest.raises(pyhoma.DataError, match=r"no stage 'sex'. Choose from 'age' and 'age \+ "):
        plots.plot_selectivity(study, stage="sex")
