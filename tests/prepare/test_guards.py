"""Tables that once turned noise into a finding, in every study that they apply to."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pyhoma
from benchmarks import false_alarms, null_cohorts
from benchmarks.simulated_faults import MIXTURES, ROLES, null_cohort
from pyhoma import DataError
from pyhoma.cli.main import main
from pyhoma.settings import as_dict
from pyhoma.studyfile.copies import needed_tables
from tests.crosscheck.folders import assert_agrees
from validation import real_data

FILES = Path(__file__).parent / "faults"
QUICK = {"outer_folds": 3, "n_folds": 3, "n_repeats": 1, "n_bootstrap": 0}


def associations(table, **keywords):
    return pyhoma.net_associations(table, **ROLES | {"n_splits": 20, "n_jobs": 1} | keywords)


def scan(table, **keywords):
    return pyhoma.metabolite_scan(table, **ROLES | {"n_jobs": 1} | keywords)


def signature(table, **keywords):
    usual = ROLES | QUICK | {"family": "gaussian", "n_jobs": 1}
    return pyhoma.metabolite_signature(table, **usual | keywords)


def evaluation(table, **keywords):
    weights = pd.DataFrame({"feature": [f"x{j}" for j in range(1, 21)], "coefficient": 0.1})
    model = pyhoma.import_model(weights, log=[], scaling="none")
    usual = {"outcome": "y", "covariates": ROLES["covariates"], "same_outcome": False}
    return pyhoma.evaluate_model(model, table, **usual | keywords)


def among(*studies):
    def fixture(request):
        if request.param is signature:
            request.getfixturevalue("r")
        return request.param

    return pytest.fixture(params=studies)(fixture)


run = among(associations, scan, signature, evaluation)
choosing = among(associations, scan, signature)  # their own features
imputing = among(associations, signature)


def decided(study):
    return " ".join(study.provenance.said("decision"))


def n_units(study):
    train = study.prepared.train
    return len(train.rows) if train.groups is None else train.groups.max() + 1


def with_insulin(seed=0):
    table, rng = null_cohort(seed), np.random.default_rng(seed)
    insulin, glucose = rng.lognormal(2, 0.5, 120).round(1), rng.normal(5.2, 0.6, 120).round(1)
    return table.assign(y=(insulin * glucose / 22.5).round(2), x21=insulin, x22=glucose)


def test_visits_are_grouped_by_their_column(run):
    study = run(null_cohort(0, ["repeated"]))
    assert (study.settings.groups, n_units(study)) == ("k", 60)
    assert "the same k" in decided(study)


@pytest.mark.parametrize(
    ("change", "column"),
    [
        (lambda t: t.assign(k="P-" + t["k"].astype(str)), "k"),
        (lambda t: t.set_index("k"), "k"),
        (lambda t: t.set_index("k").rename_axis(None), "index_1"),
        (lambda t: t.assign(visit=t.groupby("k").cumcount()).set_index(["k", "visit"]), "k"),
        (lambda t: t.rename(columns={"k": "x0"}), "x0"),
        (lambda t: t.assign(age=t["k"] % 37, home=t["k"] // 2), "k"),
        (lambda t: t.sort_values("y").iloc[::2], "k"),
    ],
    ids=["text", "index", "unnamed", "two levels", "among features", "rivals", "uneven"],
)
def test_the_column_of_people_is_found_in_any_form(change, column):
    study = associations(change(null_cohort(1, ["repeated"])))
    assert study.settings.groups == column
    assert len(study.settings.features) == 20


def test_injections_are_grouped_with_no_column(run):
    study = run(null_cohort(0, ["copied"]))
    assert (study.settings.groups, n_units(study)) == (True, 60)
    assert "120 records are repeats of 60 participants" in decided(study)


@pytest.mark.parametrize(("n", "copied"), [(40, 40), (200, 3), (3000, 3000), (3000, 300)])
def test_copies_are_found_however_many(n, copied):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.lognormal(size=(n, 30))).add_prefix("x").rename(columns={"x0": "y"})
    table = pd.concat([table, table[:copied] * rng.normal(1, 0.01, (copied, 30))])
    assert n_units(scan(table.reset_index(drop=True), covariates=[])) == n


def test_the_published_protocol_refuses_repeats_and_logs_nothing(r, tmp_path):
    own = {"protocol": "published", "n_runs": 2, **dict.fromkeys(QUICK), "n_folds": 3}
    own["covariates"] = []
    table = null_cohort(0, ["skewed"])[:30]
    assert signature(table, **own).settings.log == ()
    pd.concat([table, table[:5]]).to_csv(tmp_path / "twice.csv", index=False)
    with pytest.raises(DataError, match="row 32: the measurements of an earlier row"):
        signature(pyhoma.read_table(tmp_path / "twice.csv"), **own)


def test_skewed_columns_are_logged(run):
    study = run(null_cohort(0, ["skewed"]))
    features = () if run is evaluation else study.settings.features
    assert set(study.settings.log) == {"y", *features}
    assert "logs were taken of y" in decided(study)


def test_a_covariate_takes_the_form_that_fits():
    table, rng = null_cohort(0), np.random.default_rng(0)
    crp, columns = rng.lognormal(0, 0.8, 120), table.columns[2:]
    noise = rng.normal(size=(120, 21))
    table["bmi"], table[columns] = crp, 10 + 3 * crp[:, None] + noise
    assert associations(table).settings.log == ()
    table[columns] = 10 + 2 * np.log(crp)[:, None] + noise
    assert associations(table).settings.log == ("bmi",)


def test_a_column_is_not_logged_if_another_cohort_has_a_zero(r):
    other = null_cohort(1, ["skewed"])
    other.loc[0, "x3"] = 0
    settings = signature(null_cohort(0, ["skewed"]), external=other).settings
    assert "x2" in settings.log and "x3" not in settings.log
    assert settings.inverse_normal == ("x3",)


def with_zeros(seed, least=0.0):
    table = null_cohort(seed, ["skewed"])
    values = table.iloc[:, 2:]
    table.iloc[:, 2:] = values.mask(values < values.quantile(0.04), least)
    return table


@pytest.mark.parametrize("least", [0, -0.01])
def test_skewed_columns_with_zeros_are_ranked(choosing, least):
    study = choosing(with_zeros(0, least))
    ranked = set(study.settings.inverse_normal)
    assert ranked >= set(study.settings.features)
    assert ("y" in ranked) == (choosing is not signature)
    assert "zeros that have no log" in decided(study)
    assert choosing(with_zeros(0), log=[]).settings.inverse_normal == ()


def test_zeros_do_not_turn_skew_into_a_finding():
    p = pd.concat([scan(with_zeros(seed)).estimates.tail(20)["p_value"] for seed in range(10)])
    assert (p <= 0.05).mean() < 0.1


def test_a_zero_among_the_participants_of_one_outcome_only():
    table = null_cohort(0, ["skewed"]).assign(other=null_cohort(1)["y"])
    table.loc[0, ["y", "x3"]] = np.nan, 0
    assert scan(table, outcome=["y", "other"]).settings.inverse_normal == ("x3",)


def test_the_scan_excludes_sparse_features_unless_told_not_to():
    table = null_cohort(0)
    table.loc[20:, "x3"] = np.nan
    assert "x3" not in set(scan(table).estimates["feature"])
    assert "x3" in set(scan(table, max_missing=1).estimates["feature"])


def test_batches_are_categories(run):
    study = run(null_cohort(0, ["batched"]))
    assert study.settings.categorical == ("run",)
    assert "'run' act as codes" in decided(study)


@pytest.mark.parametrize("codes", [np.arange(3), np.arange(30) + 20240101, [101, 205, 310, 999.5]])
def test_batches_are_known_whatever_their_codes(codes):
    table, rng = null_cohort(0), np.random.default_rng(0)
    batch = np.arange(120) % len(codes)
    table.iloc[:, 2:] += rng.normal(size=(len(codes), 21))[batch]
    assert scan(table.assign(run=np.array(codes)[batch])).settings.categorical == ("run",)


def test_the_outcomes_parts_are_excluded_unless_named(choosing):
    study = choosing(with_insulin())
    assert len(study.settings.features) == 20
    assert "Excluded 'x21', 'x22'" in decided(study)
    named = choosing(with_insulin(), features=["x*", "x21"])
    assert "x21" in named.settings.features and "x22" not in named.settings.features
    assert "Caution: 'x21'" in named.findings()[0]


@pytest.mark.parametrize(
    ("change", "parts"),
    [
        (lambda t: t.drop(columns="x22"), {"x21"}),
        (lambda t: t.rename(columns={"x21": "unused"}), {"x22"}),
        (lambda t: t.assign(**np.log(t[["y", "x21", "x22"]])), {"x21", "x22"}),
        (lambda t: t.assign(x23=1 / np.log(405 * t["y"])), {"x21", "x22", "x23"}),
        (lambda t: t.assign(x22=t["x21"].to_numpy()[::-1]).eval("y = x21 / x22"), {"x21", "x22"}),
        (lambda t: t.assign(y=(t["y"] > 2).astype(int)), {"x21", "x22"}),
        (lambda t: t.assign(x21=t["x21"].mask(t.index % 9 == 0)), {"x21", "x22"}),
    ],
    ids=["alone", "other unused", "logged", "another index", "ratio", "classes", "gaps"],
)
def test_parts_are_known_in_any_form(change, parts):
    table = change(with_insulin())
    assert set(table.filter(regex="^x")) - set(scan(table).settings.features) == parts


@pytest.mark.parametrize("statistic", ["sum", "mean"])
def test_a_row_of_totals_is_no_participant(run, statistic):
    table = null_cohort(0)
    study = run(pd.concat([table, table.agg([statistic])], ignore_index=True))
    assert list(study.prepared.train.rows) == list(range(120))
    assert "1 row of totals" in decided(study)


def test_a_participant_called_sum_stays(run):
    table = null_cohort(0).assign(name=["Sum", *map(str, range(119))])
    assert n_units(run(table.assign(fitness=["Average"] * 9 + ["High"] * 111))) == 120


@pytest.mark.parametrize("codes", [(7777, 9999), (77, 99), (-999, -998), (-1, -3)])
def test_two_codes_are_refused(run, codes):
    table = null_cohort(0)
    table.loc[:3, "bmi"] = codes * 2
    with pytest.raises(DataError, match=f"'bmi'.*{max(codes)} and {min(codes)}"):
        run(table)


@pytest.mark.parametrize(
    "values",
    [range(-2, 3), range(-3, 9), [-1, 1], range(93, 100), range(20, 100), [-3, -1, -1, 0, 0, 1, 2]],
)
def test_a_scale_is_no_code(values):
    assert n_units(scan(null_cohort(0).assign(run=np.resize(values, 120)))) == 120


@pytest.mark.parametrize("faults", [[], ["skewed"]])
def test_a_wild_outcome_is_refused_until_declared_real(run, faults):
    table = null_cohort(0, faults)
    table.loc[7, "y"] *= 1000
    with pytest.raises(DataError, match=r"'y', row with index 7.*real_values"):
        run(table)
    table.attrs["real_values"] = [float(f"{table['y'][7]:.12g}")]
    assert n_units(run(table)) == 120


def test_sparse_features_are_excluded_and_other_gaps_imputed(imputing):
    table = null_cohort(0, ["incomplete"])
    sparse = set(table.columns[table.isna().mean() > 0.5])
    study = imputing(table)
    assert n_units(study) == 120 and "were imputed" in decided(study)
    assert sparse <= {name for omission in study.provenance.left_out for name in omission.names}
    assert n_units(imputing(table, impute=False)) == len(table.drop(columns=sparse).dropna())


def test_tables_count_what_was_measured():
    table = null_cohort(0, ["incomplete"])
    for counted in associations(table).exploration.outcome_correlations, scan(table).estimates:
        assert list(counted["n"]) == list(table.count()[counted["feature"]])


def test_insulin_in_the_other_unit_is_refused_until_confirmed(run):
    table = with_insulin().eval("x21 = 6 * x21").drop(columns="y")
    units = {"glucose": "x22", "insulin": "x21", "glucose_unit": "mmol/L", "insulin_unit": "uU/mL"}
    with pytest.raises(DataError, match=r"'x21'.*median.*confirm_units"):
        run(table, **units)
    assert n_units(run(table, confirm_units=True, **units)) == 120


@pytest.mark.parametrize("factor", [1e-170, 1e170])
def test_a_features_unit_may_be_extreme(choosing, factor):
    table = null_cohort(0)
    name = {associations: "features", scan: "estimates", signature: "performance"}[choosing]
    usual, extreme = (
        choosing(t).tables()[name].filter(["selectivity_ratio", "p_value", "value"])
        for t in (table, table.assign(x1=table["x1"] * factor))
    )
    assert usual.size
    pd.testing.assert_frame_equal(usual, extreme)


def test_each_decision_is_repeated_by_its_setting_and_can_be_overruled(run):
    table = null_cohort(0, ["skewed", "batched", "repeated"])
    study = run(table)
    again = run(table, **as_dict(study.settings))
    assert again.settings == study.settings and "logs were" not in decided(again)
    plain = run(table, log=[], groups=False, categorical=[])
    assert (plain.settings.log, plain.settings.categorical, n_units(plain)) == ((), (), 180)


def test_plain_r_repeats_the_decisions(r, choosing, tmp_path):
    table = null_cohort(0, ["skewed", "batched", "copied", "incomplete"])
    table.loc[table["x1"].idxmin(), "x1"] = 0
    table = pd.concat([table, table.agg(["sum"])], ignore_index=True)
    assert_agrees(choosing(table), tmp_path)


def test_the_flags_overrule_and_the_study_file_keeps_them(tmp_path):
    null_cohort(0, ["skewed", "batched", "repeated"]).to_csv(tmp_path / "a.csv", index=False)
    words = "--outcome y --features x* --covariates run --no-log --no-groups --no-categorical"
    command = ["associations", str(tmp_path / "a.csv"), *words.split(), "--no-impute"]
    assert not main([*command, "--n-splits", "20", "--out", str(tmp_path / "out")])
    lines = set((tmp_path / "out" / "study.toml").read_text("utf-8").splitlines())
    assert {"log = []", "groups = false", "categorical = []", "impute = false"} <= lines


def test_files_as_they_were_reported():
    def study(name, outcome, features, covariates=(), **reading):
        table = pyhoma.read_table(FILES / name, **reading)
        return associations(table, outcome=outcome, features=features, covariates=covariates)

    assert study("export.csv", "case", "met_*").settings.groups == "record_id"
    assert len(study("sparse_noise.csv", "Y", "Met0:Noise19").prepared.design.features) == 10
    for name, covariate, codes, n in [
        ("activity.xpt", "WALKMIN", [9999, 7777], 97),
        ("biobank.csv", "sleep_hours", [-1, -3], 115),
    ]:
        with pytest.raises(DataError, match="{} and {}".format(*codes)):
            study(name, "SCORE", "MET*", covariate)
        assert n_units(study(name, "SCORE", "MET*", covariate, missing_codes=codes)) == n


def test_null_cohorts_with_every_fault_give_no_finding(r):
    assert null_cohorts.mean_result(null_cohorts.associations, MIXTURES[1], 12) <= 2 / 12
    assert null_cohorts.mean_result(null_cohorts.scan, MIXTURES[-1], 6) <= 0.08
    assert 0.4 < null_cohorts.mean_result(null_cohorts.signature, MIXTURES[1], 8) < 0.6


def test_clean_cohorts_are_left_alone():
    assert not list(false_alarms.in_simulated(30))


def test_real_cohorts_get_logs_at_most(shared):
    assert not list(false_alarms.in_real())
    table, blocks = real_data.ask()
    covariates = {"Age": "Age", "Sex": "Sex", **{k: blocks[k] for k in ("adiposity", "activity")}}
    study = associations(
        table, outcome="HOMA_IR", features=blocks["lipoproteins"], covariates=covariates
    )
    assert not decided(study)


def visits(label):
    """Too unlike each other to be found without their labels."""
    table = null_cohort(0, ["repeated"])
    table.iloc[:, 3:] += np.random.default_rng(0).normal(0, 0.9, (180, 21))
    number = table.groupby("k").cumcount()
    return table.assign(k=[label(k, n) for k, n in zip(table["k"], number, strict=True)])


@pytest.mark.parametrize("form", ["P{0}_V{1}", "T{1}-{0}", "{0}{2}"])
def test_people_are_told_from_the_labels_of_their_samples(form):
    table = visits(lambda k, n: form.format(k, n, "abc"[n]))
    assert n_units(scan(table)) == n_units(scan(table.set_index("k"))) == 60
    assert n_units(scan(table, groups=False)) == 180


def test_an_id_that_many_lack_still_groups_the_others_also_in_a_rerun():
    study = scan(visits(lambda k, n: np.nan if k > 1050 else k))
    assert (len(study.prepared.train.rows), n_units(study)) == (180, 80)
    (copy,) = needed_tables(study)
    assert n_units(scan(copy, groups=study.settings.groups)) == 80


def test_a_zero_does_not_hide_the_parts_of_the_outcome():
    rng = np.random.default_rng(0)
    insulin, glucose = np.r_[0, rng.lognormal(2, 0.5, 119)], rng.lognormal(1.9, 0.4, 120)
    table = null_cohort(0).assign(y=insulin * glucose / 22.5, x21=insulin, x22=glucose)
    assert not {"x21", "x22"} & set(scan(table).settings.features)


def test_a_covariate_cell_in_other_units_is_refused():
    table = null_cohort(0)
    table.loc[[2, 7], "bmi"] = np.nan, 27100
    with pytest.raises(DataError, match=r"'bmi'.* 7: 27100 lies so far"):
        scan(table)


def test_injections_of_unequal_strength_are_one_sample():
    table, rng = null_cohort(0, ["skewed", "copied"]), np.random.default_rng(0)
    table.iloc[:, 3:] *= rng.lognormal(0, 0.25, (120, 1))
    assert n_units(scan(table)) == 60
