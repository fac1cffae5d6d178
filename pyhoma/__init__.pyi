from .cli.terminal import progress_bars as progress_bars
from .errors import DataError as DataError
from .explore.cohort import cohort_table as cohort_table
from .explore.correlation import correlations as correlations
from .explore.inspection import inspect_table as inspect_table
from .explore.normality import normal_probability as normal_probability
from .explore.pca import pca as pca
from .measures.auc import compare_auc as compare_auc
from .measures.auc import cv_auc as cv_auc
from .measures.auc import roc as roc
from .models.covariate_projection import CovariateProjection as CovariateProjection
from .models.elastic_net.estimators import (
    RepeatedElasticNetClassifier as RepeatedElasticNetClassifier,
)
from .models.elastic_net.estimators import (
    RepeatedElasticNetRegressor as RepeatedElasticNetRegressor,
)
from .models.imputer import Imputer as Imputer
from .models.pls.estimators import TargetProjection as TargetProjection
from .models.pls.estimators import TargetProjectionCV as TargetProjectionCV
from .output.write import write_report as write_report
from .prepare.homa import homa_ir as homa_ir
from .reading.annotations import annotations_of as annotations_of
from .reading.table import read_table as read_table
from .rng import RRandom as RRandom
from .scoring.importing import import_model as import_model
from .scoring.model import load_model as load_model
from .simulate import simulate_cohorts as simulate_cohorts
from .studies.associations.run import net_associations as net_associations
from .studies.evaluation.run import evaluate_model as evaluate_model
from .studies.scan.run import metabolite_scan as metabolite_scan
from .studies.signature.run import metabolite_signature as metabolite_signature
