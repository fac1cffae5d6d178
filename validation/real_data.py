"""Other people's published data, read with pandas alone from the folder in `PYHOMA_SHARED`."""

import os
import warnings
from pathlib import Path

import pandas as pd
import rdata


def shared_folder() -> Path:
    """The folder that holds `data/` and `reference/`: by default `shared`, beside the checkout."""
    folder = Path(os.environ.get("PYHOMA_SHARED") or Path(__file__).parents[2] / "shared")
    if not (folder / "data").is_dir():
        raise FileNotFoundError(f"No real data in {folder}; set PYHOMA_SHARED (docs/validation.md)")
    return folder.resolve()


def _read(name: str, **options: object) -> pd.DataFrame:
    # The default parser of older pandas misses the last bit, and missForest shows that.
    if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
        options["float_precision"] = "round_trip"
    return pd.read_csv(shared_folder() / "data" / name, **options)


def ask() -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The 836 children of the Active Smarter Kids study, and the three blocks of columns."""
    table = _read("ask/HOMA_IR.csv")
    return table, {
        "lipoproteins": list(table.loc[:, "TC_P":"HDL_Sizemol_P"]),
        "adiposity": list(table.loc[:, "BMI":"Skinfold"]),
        "activity": list(table.loc[:, "PA_0_99":"PA_Min_10000"]),
    }


def singapore() -> tuple[pd.DataFrame, list[str]]:
    """The 2,129 adults of Chew et al. 2019 with their annotations, and the lipids' names."""
    lipids = _read("singapore/d_METABO.csv").drop(columns="Gender")
    table = lipids.merge(_read("singapore/sample_annotations.csv"), on="SampleID")
    return table, list(lipids.columns[1:])


def metahit() -> tuple[pd.DataFrame, list[str]]:
    """The 289 people of Pedersen et al. 2016 who have `Homa.IR`, and the metabolites' names."""
    metabolites = _read("metahit/metabolomic.tab", sep="\t", index_col=0)
    table = metabolites.join(_read("metahit/phenotypes.tab", sep="\t", index_col=0))
    return table.dropna(subset="Homa.IR"), list(metabolites)


def nightingale() -> tuple[pd.DataFrame, list[str]]:
    """The 1,887 people that Nightingale Health simulated, and the 250 biomarkers' names."""
    with warnings.catch_warnings(action="ignore"):  # about the classes of a tibble
        (table,) = rdata.read_rda(
            shared_folder() / "data" / "nightingale" / "df_demo_metabolic_data.rda"
        ).values()
    table = table.rename(columns=str).reset_index(drop=True)
    return table, list(table.loc[:, "Total_C":"S_HDL_TG_pct"])
