"""analysis.R against pyhoma, option by option, and as a colleague would run it."""

import os
import subprocess

import numpy as np
import pandas as pd
import pytest

import pyhoma
from pyhoma.crosscheck.script import r_scripts
from tests.crosscheck.folders import (
    ASSOCIATIONS,
    HOMA,
    NESTED,
    SIGNATURE,
    assert_agrees,
    cohort,
    verified,
    write,
)
from tests.studies.associations.studies import run
from tests.studies.associations.test_claims import confounded

COVARIATES = {"age": "Age", "sex": "Sex", "fat": ["BMI", "Waist"]}
INFERENCE = {"n_permutations": 19, "n_bootstrap": 20}
FOLLOW_UP = {"followup": "Later", "weight": "Weight", "followup_weight": "Weight2"}
AWKWARD = {
    "m0": "a\"b'c`d",
    "m1": "back\\slash\\",
    "m2": "α-Hydroxy 😀",
    "m3": 'two\r\nlines"); stop("run',
    "m4": "=1+1",
    "m5": "{{ 7 * 7 }}\n{% if",
    "HOMA": "HÖMA\tIR",
    "Sex": "kjønn`",
}
LEVELS = {"male": 'må"le\\', "female": "fe\nmale"}


def rscript(r, *arguments, cwd):
    """R as a colleague has it, in the plainest locale."""
    environment = r.environment() | {"LC_ALL": "C"}
    command = [r.rscript, *map(os.fspath, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")


def awkward(table):
    return table.assign(Sex=table["Sex"].map(LEVELS)).rename(columns=AWKWARD)


@pytest.mark.parametrize(
    "options",
    [
        {
            "covariates": COVARIATES | {"site": "Site", "smoker": "Smoker"},
            "categorical": "Site",
            "groups": "Family",
            "log": ["m*", "HOMA"],
            "log_offset": 0.5,
            "where": ["Age >= 22", "m0 < 4", "Site != 2", "Sex is not missing"],
            "impute": True,
            "loss": "mae",
            "scale": True,
            "sample_kind": "rounding",
        },
        {"block_adjustment": "components", "n_components": [1, 2], **HOMA},
        {"block_adjustment": "span", "calibration_fraction": 0.7, "threshold": 0.3},
        {"features": "m1", "block_components": {"fat": 1}},
    ],
    ids=["most options", "components", "span", "one feature"],
)
def test_r_redoes_the_associations(r, tmp_path, options):
    keywords = ASSOCIATIONS | {"covariates": COVARIATES} | INFERENCE | options
    in_r = assert_agrees(pyhoma.net_associations(cohort(gaps=True), **keywords), tmp_path)
    columns = ["selectivity_ratio", "vip_upper", "p_familywise", "bootstrap_lower"]
    assert {f"tables/features.csv {column}" for column in columns} <= in_r
    assert {"tables/summary.csv n_components", "tables/variance_partition.csv share"} <= in_r


def test_r_redoes_associations_of_dependent_and_constant_columns(r, tmp_path):
    table = cohort()
    table = table.assign(m5=table["m0"] + table["m1"], m4=2.0, m3=table["Age"], Waist=table["BMI"])
    keywords = ASSOCIATIONS | {"covariates": COVARIATES, "max_components": 8}
    in_r = assert_agrees(pyhoma.net_associations(table, **keywords), tmp_path)
    assert "tables/components.csv median_error" in in_r


@pytest.mark.parametrize(
    "keywords",
    [
        NESTED
        | FOLLOW_UP
        | {
            "external": {"b": cohort(40, 1, True), "c": cohort(40, 2).drop(columns="m5")},
            "shared_features": True,
            "scale_separately": "c",
            "covariates": ["Age", "Site"],
            "categorical": "Site",
            "groups": "Family",
            "log": ["m*", "HOMA"],
            "log_offset": 0.5,
            "where": "Age >= 22",
            "l1_ratio": [0.3, 1],
            "lambda_rule": "1se",
            "n_bootstrap": 2,
            "n_permutations": 1,
        },
        SIGNATURE | HOMA | {"family": "gaussian", "log": "HOMA", "folds": "Site", "n_bootstrap": 0},
        SIGNATURE
        | FOLLOW_UP
        | {"protocol": "published", "n_runs": 2, "external": cohort(40, 1, True), "log": "m*"},
        SIGNATURE
        | {"protocol": "published", "n_runs": 2, "family": "gaussian", "sample_kind": "rounding"},
    ],
    ids=["nested binomial", "nested gaussian", "published binomial", "published gaussian"],
)
def test_r_redoes_the_signature(r, tmp_path, keywords):
    table = cohort(60 if "n_runs" not in keywords else 36, gaps=True)
    in_r = assert_agrees(pyhoma.metabolite_signature(table, **keywords), tmp_path)
    assert {
        "tables/performance.csv value",
        "tables/coefficients.csv coefficient",
        "participants/scores.csv score",
        "model.json loadings_sums",
        "predictions (not saved) score",
    } <= in_r


def test_labels_that_are_separated_get_the_exact_bound(r, tmp_path):
    def separated(table):
        high = table["HOMA"] > 2
        return table.assign(HOMA=np.where(high, "IR", "IS"), m0=5 * high + table["m0"] / 9)

    study = pyhoma.metabolite_signature(
        separated(cohort()),
        external=separated(cohort(40, 1)),
        positive="IR",
        without="m0",
        **NESTED,
    )
    assert set(study.performance.query("metric == 'auc'")["method"]) == {"exact bound"}
    found = verified(write(study, tmp_path))
    assert found.failures() == []
    counts = {(q.table, q.column): q.n_in_r for q in found.quantities}
    assert counts["tables/performance.csv", "lower"] == 2
    assert counts["tables/comparisons.csv", "p_value"] == 2


def test_a_wildcard_in_a_filter_puts_no_label_into_the_script(r, tmp_path):
    where = ["Family not in (0-1?, '0-28')", "Sex == male"]
    study = pyhoma.net_associations(cohort(), covariates="Sex", where=where, **ASSOCIATIONS)
    assert "0-16" in cohort()["Family"].tolist() and b"0-16" not in r_scripts(study)["analysis.R"]
    assert_agrees(study, tmp_path)


@pytest.mark.parametrize("keywords", [NESTED, SIGNATURE | {"protocol": "published", "n_runs": 2}])
def test_the_script_is_short_and_leaves_its_cv_glmnet(r, tmp_path, keywords):
    study = pyhoma.metabolite_signature(cohort(30), family="gaussian", **keywords)
    lines = (write(study, tmp_path / "out") / "analysis.R").read_text().splitlines()
    assert len(lines) <= 150 and any("glmnet::cv.glmnet(" in line for line in lines)
    (tmp_path / "use.R").write_text(
        'options(pyhoma.redo = TRUE)\nstudy <- new.env()\nsource("out/analysis.R", local = study)\n'
        'stopifnot(ls() == "study")\nplot(cv <- study$cv)\n'
        'stopifnot(identical(cv$cvm, readRDS("out/r-results/cv.rds")$cvm))\n'
        'stopifnot(!any(ls(study) %in% getNamespaceExports("pROC")))\ncat("\\n", cv$lambda.min)'
    )
    done = rscript(r, "use.R", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout.split()[-1]) == pytest.approx(study.tuning["lambda_min"][0], rel=1e-6)


def test_sourcing_adds_one_function_and_changes_nothing_else(r, tmp_path):
    write(pyhoma.metabolite_signature(cohort(), **NESTED), tmp_path / "signature")
    write(pyhoma.net_associations(cohort(), **ASSOCIATIONS), tmp_path / "net")
    cohort(5).to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "use.R").write_text("""
        outcome <- "mine"; plogis <- model <- function(...) stop("mine"); set.seed(1)
        state <- function() list(outcome, .Random.seed, Sys.getlocale(), search(), options(),
                                 getwd(), list.files(recursive = TRUE), setdiff(ls(1), "before"))
        before <- state()
        source("net/analysis.R")
        stopifnot(identical(state(), before))
        local(for (file in c("analysis.R", "score.R")) for (chdir in c(FALSE, TRUE)) {
          source(file.path("signature", file), chdir = chdir)
          stopifnot(nrow(score_people(read.csv("new.csv"))) == 5)
          rm(score_people, envir = globalenv())
          stopifnot(identical(state(), before))
        })
    """)
    done = rscript(r, "use.R", cwd=tmp_path)
    assert done.returncode == 0, done.stderr


def test_without_data_the_script_says_what_to_do(r, tmp_path):
    write(pyhoma.net_associations(cohort(), **ASSOCIATIONS), tmp_path, participants=False)
    assert not (tmp_path / "participants").exists()
    done = rscript(r, "analysis.R", cwd=tmp_path)
    assert done.returncode == 1
    assert "pyhoma run study.toml --participants" in done.stderr


def test_awkward_names_stay_data_in_associations(r, tmp_path):
    folder = tmp_path / "å `b` $HOME's"
    study = pyhoma.net_associations(
        awkward(cohort(gaps=True)),
        **ASSOCIATIONS | {"outcome": AWKWARD["HOMA"], "features": list(AWKWARD.values())[:4]},
        covariates={'sé"x': AWKWARD["Sex"], "b\\\nø": [AWKWARD["m4"], AWKWARD["m5"]]},
        block_components={"b\\\nø": 1},
        where=f"{AWKWARD['m2']} > 0.1",
    )
    assert_agrees(study, folder)
    assert all(path.read_bytes().isascii() for path in folder.glob("*.R"))

    done = rscript(r, folder / "analysis.R", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    for name in ("components", "block_features", "variance_partition"):
        ours, theirs = (pd.read_csv(folder / d / f"{name}.csv") for d in ("tables", "r-results"))
        pd.testing.assert_frame_equal(ours[theirs.columns], theirs, check_dtype=False, atol=1e-9)


def test_r_scores_new_people_as_predict_does(r, tmp_path):
    features = list(AWKWARD.values())[:6]
    study = pyhoma.metabolite_signature(
        awkward(cohort(gaps=True)),
        **NESTED | {"outcome": AWKWARD["HOMA"], "features": features},
        covariates=[AWKWARD["Sex"], "Smoker", "Site", "Age"],
        categorical="Site",
        log=features,
        l1_ratio=1,
    )
    folder = write(study, tmp_path / "modèle", participants=False)
    spare = next(name for name in features if name not in study.model.signature)
    people = awkward(cohort(20, 3, gaps=True)).drop(columns=spare).iloc[:, ::-1]
    people.loc[0, [name for name in features if name != spare]] = np.nan
    # R's reader would turn the carriage return in a name into a line feed; both forgive that.
    people.rename(columns={"Age": "AGE "}).to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "use.R").write_text(
        'source(commandArgs(TRUE))\npeople <- read.csv("new.csv", check.names = FALSE)\n'
        'write.csv(score_people(people), "scores.csv", row.names = FALSE)\n'
        "try(score_people(people[names(people) != 'Site']))\n"
        "people$Site[2] <- 3\ntry(score_people(people))\n"
    )
    done = rscript(r, "use.R", folder / "analysis.R", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    expected = pyhoma.load_model(folder / "model.json").score_table(people)
    found = pd.read_csv(tmp_path / "scores.csv")
    assert expected["score"].isna().sum() == 1
    assert expected["n_imputed"].iloc[1:].any() and expected["n_below_limit"].any()
    np.testing.assert_allclose(found["score"], expected["score"], rtol=1e-12)
    for name in ("class", "n_imputed", "n_below_limit", "reason"):
        assert found[name].fillna("").tolist() == expected[name].fillna("").tolist()
    assert "needs these columns: Site" in done.stderr
    assert "a level that the model does not know: 3" in done.stderr


def test_r_redoes_a_study_whose_whole_blocks_overruled_their_scores(r, tmp_path):
    study = run(confounded(), n_splits=10, n_bootstrap=20, n_permutations=19)
    assert study.overruled
    assert_agrees(study, tmp_path)
