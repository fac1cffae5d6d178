"""The study runs on published data from its original files, and finds the known signal."""

import pyhoma
from tests.studies.signature.studies import figure, quick
from validation import real_data


def test_singapore_lipids_with_others_as_the_external_cohort(r, shared):
    table, lipids = real_data.singapore()
    table = table.dropna(subset="HOMA_IR").sample(338, random_state=1)
    study = quick(table[:236], outcome="HOMA_IR", features=lipids, external=table[236:])
    assert list(study.cohorts["n"]) == [236, 102]
    assert figure(study, "external")["lower"] > 0.5


def test_metahit_with_more_features_than_people(r, shared):
    table, metabolites = real_data.metahit()
    logs = {"log": ["Homa.IR", *metabolites], "log_offset": 1e-3}
    study = quick(table, outcome="Homa.IR", features=metabolites, family="gaussian", **logs)
    assert study.n_features > study.cohorts["n"][0]
    assert figure(study, metric="r")["value"] > 0.5


def test_two_lung_cohorts_on_the_names_that_they_share(r, shared):
    train, other = (
        pyhoma.read_table(shared / "data" / "lung" / name, samples_in="columns", id="Samples")
        for name in ("data2.csv", "data3.csv")
    )
    study = quick(
        train,
        outcome="Class",
        positive="Adenocarcinoma",
        features="*",
        log=list(train)[2:],
        external=other,
        shared_features=True,
        scale_separately="external",
    )
    assert study.n_features == 137
    assert "different scale" in study.findings()[0]
    assert figure(study, "external")["value"] > 0.5


def test_bariatric_visits(r, shared):
    path = shared / "data" / "bariatric" / "DataValues_S013.csv"
    study = quick(
        pyhoma.read_table(path, missing_codes=[-9, -99]),
        outcome="HOMA_T0",
        features="Ile_T0:SM.C24.1_T0",
        followup="HOMA_T5",
        weight="PESO_T0",
        followup_weight="PESO_T5",
    )
    assert list(study.change["n"]) == [30] * 3
    assert (study.change["baseline_auc"] > 0.8).all()  # those who start highest fall furthest
