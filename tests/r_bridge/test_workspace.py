"""A Session: its objects, its random stream, and how it ends."""

import os
import signal
import sys

import numpy as np
import pandas as pd
import psutil
import pytest

from r_bridge import InputError, RError, RNotFoundError, RWarning, Session, session
from r_bridge.testing import assert_matches_r
from tests.r_bridge.processes import descendants, program, running, wait_until

pytestmark = pytest.mark.usefixtures("r")


def test_one_stream_that_the_pool_neither_disturbs_nor_shares(one_r):
    with Session(seed=1, sample_kind="rounding") as r:
        session.call("use_seed", seed=5, sample_kind="rejection")
        session.shut_down()
        assert list(r.eval("sample(10)")) == [3, 4, 5, 7, 2, 8, 9, 6, 10, 1]
        r.eval("library(splines); list <- function(...) stop('masked')")
        assert session.call("list", a=1) == {"a": 1}
        assert r.eval("rm(list = ls(all.names = TRUE)); 2") == 2
        with pytest.raises(InputError, match="another Session"):
            r.call("identity", one_r["mean"])
        pid = r.call("Sys.getpid")
        forks = []
        if sys.platform == "linux":
            assert r.eval("unlist(parallel::mclapply(1:2, abs, mc.cores = 2))").sum() == 3
            forks = [psutil.Process(r.eval("parallel::mcparallel(Sys.sleep(60))$pid"))]
    assert not psutil.pid_exists(pid)
    wait_until(lambda: not any(map(running, forks)), 20)
    with pytest.raises(RError, match="closed"):
        r.eval("1")


def test_assignments_stay_and_given_values_do_not(one_r, tmp_path):
    one_r["x"] = "kept"
    one_r.eval("fit <- lm(y ~ x)", x=[1, 2, 3], y=[2, 4, 7])
    assert one_r["x"] == "kept"
    assert one_r.eval("coef(lm(formula(fit)))")["x"] == pytest.approx(2.5)
    (tmp_path / "é's.R").write_text("twice <- function(v) 2 * v\ntwice(n)", encoding="utf-8")
    assert one_r.source(tmp_path / "é's.R", n=2) == 4
    assert one_r["twice"](5) == one_r.call("twice", 5) == 10
    with pytest.raises(KeyError):
        one_r["n"]


def test_a_script_shares_its_objects_with_those_that_it_sources(one_r, tmp_path):
    (tmp_path / "helper.R").write_text("scaled <- function() k * x")
    (tmp_path / "main.R").write_text("k <- 3\r\nsource(helper)\r\nscaled()", encoding="utf-8-sig")
    one_r.eval("k <- x <- 100")
    assert one_r.source(tmp_path / "main.R", x=2, helper=tmp_path / "helper.R") == 6
    assert list(one_r.eval("c(k, x, exists('helper'))")) == [3, 100, 0]


def test_a_model_is_fitted_again_on_its_own_data(one_r):
    one_r.eval("data <- mtcars[1:9, ]")
    fit = one_r.call("lm", one_r.eval("mpg ~ wt"), data=one_r["mtcars"])
    assert one_r.call("nobs", one_r.call("update", fit, one_r.eval(". ~ . + hp"))) == 32
    assert one_r.eval("nobs(update(fit, . ~ 1))", fit=fit) == 32
    one_r.eval("rm(data)")


def test_a_handle_is_indexed_exactly_passed_back_and_freed(one_r):
    fit = one_r.call("lm", one_r.eval("mpg ~ wt"), data=one_r["mtcars"])
    assert fit["rank"] == fit[3] == 2 and "rank" in fit and len(list(fit)) == len(fit)
    assert one_r.call("coef", fit).equals(fit["coefficients"])
    assert "Coefficients" in str(fit)
    with pytest.raises(KeyError, match="coefficients"):
        fit["coef"]
    one_r.eval("local({e <- new.env(); reg.finalizer(e, function(e) freed <<- TRUE); e})")
    one_r.eval("1")
    assert one_r.eval("gc(); freed")


def test_names_are_not_code_and_keywords_may_be_snake_case(one_r):
    with pytest.raises(RError, match="could not find function"):
        one_r.call("stop('ran'); sum", 1)
    assert one_r.call("mean", [1, None], na_rm=True) == 1
    assert one_r.call("list", na_rm=1, lambda_=2) == {"na_rm": 1, "lambda": 2}
    x = np.random.default_rng(0).normal(size=(30, 3))
    cv = one_r.call("glmnet::cv.glmnet", x, x[:, 0], type_measure="mae", penalty_factor=[1, 0, 1])
    assert list(cv["name"].index) == ["mae"]
    assert cv["glmnet.fit"]["beta"].toarray()[1, 0] != 0
    fit = one_r.eval("lm(mpg ~ wt, mtcars)")
    assert one_r.call("summary", fit, correlation=True, symbolic_cor=True)["symbolic.cor"]
    assert one_r.call("sapply", [[1, None]], "mean", na_rm=True) == 1
    assert len(one_r.call("rep", 1, length_out=3)) == 3
    passes_on = one_r.eval("function(...) names(list(...))")
    assert passes_on(penalty_factor=1) == "penalty.factor"
    with pytest.warns(RWarning, match="no argument penalty_factors"):
        passes_on(penalty_factors=1)
    assert list(one_r.call("data.frame", a_b=1, check_names=False)) == ["a_b"]


def test_errors_warnings_and_printing_reach_python(one_r, capsys):
    with pytest.raises(RError, match="no good"):
        one_r.eval("before <- 1; print('said'); stop('no good')")
    with pytest.warns(RWarning, match="take care"):
        assert one_r.eval("message('aside'); warning('take care'); before") == 1
    assert capsys.readouterr() == ('[1] "said"\n', "aside\n")
    with pytest.raises(RError, match="aborted"):
        one_r.eval("invokeRestart('abort')")
    with pytest.raises(RError, match="as_matrix"):
        one_r.eval("stopifnot(is.matrix(x))", x=pd.DataFrame({"a": [1]}))
    for code in ("library(absent.pkg)", "absent.pkg::f()"):
        with pytest.raises(RNotFoundError, match=r"pyhoma setup --with absent\.pkg"):
            one_r.eval(code)


@pytest.mark.parametrize("end", ["quit()", "tools::pskill(Sys.getpid(), 9)"])
def test_a_dead_session_says_so_and_tries_nothing_again(end, tmp_path):
    r = Session()
    for _ in range(2):
        with pytest.raises(RError, match="state is lost"):
            r.eval(f"cat('x', file = runs, append = TRUE); {end}", runs=tmp_path / "runs")
    assert (tmp_path / "runs").read_text() == "x"


@pytest.mark.posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_ctrl_c_or_a_kill_leaves_no_process(name, tmp_path):
    how = signal.Signals[name]
    code = """
    import os, r_bridge
    r = r_bridge.Session()
    try:
        r.eval("file.create(mark); repeat {}", mark=os.environ["MARK"])
    except KeyboardInterrupt:
        try:
            r.eval("1")
        except r_bridge.RError as error:
            print(error)
    """
    with program(code, MARK=tmp_path / "mark") as process:
        wait_until((tmp_path / "mark").exists)
        started = descendants(process)
        (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
        assert ("state is lost" in process.communicate(timeout=60)[0]) == (how == signal.SIGINT)
    wait_until(lambda: not any(map(running, started)))


def test_a_match_with_r_passes(one_r):
    x, y = np.arange(5.0), np.array([1, 3, 4, 8, 9.0])
    slope, intercept = np.polyfit(x, y, 1)
    assert_matches_r([intercept, slope], "lm(y ~ x)$coefficients", x=x, y=y, seed=one_r)
    assert_matches_r([9, 4], "sample(10)[1:2]")
    for value, code in [
        ({"b": 2, "a": np.nan}, "c(a = NA, b = 2)"),
        ({"n": 1, "names": ["a", None]}, "list(names = c('a', NA), n = 1)"),
        (pd.DataFrame({"b": ["x"], "a": [1 + 1e-12]}), "data.frame(a = 1, b = factor('x'))"),
        ([1, 0], "Matrix::Matrix(c(1, 0), sparse = TRUE)"),
        (0.75, "pROC::auc(c(0, 1, 0, 1), 1:4, quiet = TRUE)"),
    ]:
        assert_matches_r(value, code, seed=one_r)


@pytest.mark.parametrize(
    ("value", "code", "message"),
    [
        ([1, 2.5], "c(a = 1, b = 2)", r"\['b'\] +2.5 +2.0 +0.5"),
        (1, "c(1, 1)", r"shape +\(\) +\(2,\)"),
        (np.nan, "1", "nan +1.0"),
        (None, "1", "None +1.0"),
        (pd.DataFrame({"a": [1, 2.1]}), "data.frame(a = 1:2)", r"\[1, 'a'\] +2.1 +2 "),
        (pd.Series({"a": 1}), "c(b = 1)", "absent"),
        (1, "NULL", "1 +None"),
        ("1", "1", "'1' +1.0"),
        (np.inf, "-Inf", "inf +-inf"),
        (pd.Series({"a": 1, "c": 2}), "c(a = 1, b = 2)", r"\['b'\] +absent +present"),
        ({"a": [1, 2]}, "list(a = c(1, 3))", r"\['a'\]\[1\] +2 +3.0"),
        (np.zeros(30), "1:30", "(?s)30 difference.*and 20 more"),
    ],
)
def test_a_mismatch_is_a_table(one_r, value, code, message):
    with pytest.raises(AssertionError, match=message):
        assert_matches_r(value, code, seed=one_r)
