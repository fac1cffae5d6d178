"""Made-up exports in each vendor's layout, all of the same twelve samples and four features."""

import numpy as np
import openpyxl

IDS = [f"P{n:02}" for n in range(1, 13)]
LABELS = ["madeupine", "fakeate", "mockitol", "shamose"]
CLASSES = ["Amines", "Amines", "Sugars", "Sugars"]
VALUES = np.random.default_rng(5).lognormal([2, 4, 6, 8], 0.4, (12, 4)).round(2)
BY_SAMPLE = list(zip(IDS, VALUES.tolist(), strict=True))
BY_FEATURE = list(zip(range(1, 5), LABELS, CLASSES, VALUES.T.tolist(), strict=True))


def save(folder, content, separator="\t"):
    """Sheets as a workbook, or rows as text."""
    if isinstance(content, list):
        lines = (separator.join(map(str, row)) + "\n" for row in content)
        (folder / "export.txt").write_text("".join(lines), encoding="utf-8")
        return folder / "export.txt"
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in content.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    book.save(folder / "export.xlsx")
    return folder / "export.xlsx"


def nightingale():
    top = [
        ["", "A panel"],
        ["Remarks", "", *(f"{label} in serum" for label in LABELS)],
        ["", "Sample id", *LABELS],
        ["", "Unit", *["mmol/l"] * 4],
        ["", "Success %", *[0.97] * 4],
        ["", "Group", "Amines", "", "Sugars", ""],
    ]
    tags = [*top, *(["", name, "", "NA", "", ""] for name in IDS)]
    return {"Tags": tags, "Results": [*top, *(["x", name, *row] for name, row in BY_SAMPLE)]}


def metabolon_older():
    rows = [
        ["", "", "", "", "SAMPLE NAME", *IDS],
        ["", "", "", "", "AGE", *range(40, 52)],
        ["BIOCHEMICAL", "SUPER PATHWAY", "COMP ID", "MASS", "Group   HMDB", *"ab" * 6],
        *([label, kind, 500 + n, 99.1 * n, "", *row] for n, label, kind, row in BY_FEATURE),
        ["* not confirmed with a standard"],
    ]
    return {"ScaledImpData": rows[:4], "OrigScale": rows}


def metabolon_newer():
    data = [["PARENT_SAMPLE_NAME", 1, 2, 3, 4], *([name, *row] for name, row in BY_SAMPLE)]
    return {
        "Chemical Annotation": [
            ["CHEM_ID", "LIB_ID", "SUPER_PATHWAY", "CHEMICAL_NAME"],
            *([n, 400, kind, label] for n, label, kind, _ in BY_FEATURE[::-1]),
        ],
        "Sample Meta Data": [["PARENT_SAMPLE_NAME", "BOX"], *([n, f"b{n}"] for n in IDS[::-1])],
        "Log Transformed Data": data[:5],
        "Batch-normalized Data": data,
    }


def biocrates():
    return {
        "Data Export": [
            ["Concentration [µM]"],
            ["Plate Bar Code", "Sample Identification", "Sample Type", "Time", *LABELS],
            ["", "", "", "Class", *CLASSES],
            ["Legend:", "", "", "LOD (calc.) 1/1 [µM]", 6, 0.1, 0.1, 0],
            ["Purple:", "", "< LOD", "OP 1-1", *["KIT1"] * 4],
            ["Green:", "", "Valid"],
            *(["1-1", name, "Sample", "10:00", *row] for name, row in BY_SAMPLE),
        ]
    }


def ms_dial():
    return [
        ["", "", "", "", "Class", *"ab" * 6, "NA", "NA"],
        ["", "", "", "", "File type", *["Sample"] * 12, "NA", "NA"],
        ["", "", "", "", "Batch ID", *[1] * 12, "Average", "Stdev"],
        [
            "Alignment ID",
            "Average Mz",
            "Metabolite name",
            "Ontology",
            "MS/MS spectrum",
            *IDS,
            *"aa",
        ],
        *([n, 88.1, label, kind, "5:2", *row, 7, 1] for n, label, kind, row in BY_FEATURE),
    ]


def mzmine():
    heads = [f"{name} Peak {what}" for what in ("area", "height") for name in IDS]
    return [
        ["row ID", "row m/z", "row identity (main ID)", *heads, ""],
        *([n, 88.1, label, *row, *range(12), ""] for n, label, _, row in BY_FEATURE),
    ]


def mzmine_full():
    heads = [f"datafile:{name}:{what}" for what in ("rt_range:min", "area") for name in IDS]
    return [
        ["id", "area", "mz", "compound_db_identity:compound_name", *heads],
        *([n, 5, 88.1, label, *range(12), *row] for n, label, _, row in BY_FEATURE),
    ]


def metabolights():
    heads = ["database_identifier", "metabolite_identification", "mass_to_charge", "taxid"]
    return [
        [*heads, "smallmolecule_abundance_sub", *IDS],
        *([f"CHEBI:{n}", label, 88.1, 9606, "", *row] for n, label, _, row in BY_FEATURE),
    ]


def mwtab():
    return [
        ["#METABOLOMICS WORKBENCH STUDY_ID:ST000000"],
        ["PR:PROJECT_TITLE   ", '"A stray, quote'],
        *(["SUBJECT_SAMPLE_FACTORS ", "-", n, "Diet:low | Sex:F", "Age=50; BMI=2"] for n in IDS),
        ["NMR_METABOLITE_DATA_START"],
        ["Samples", *IDS],
        ["Factors", *["Diet:low | Sex:F"] * 12],
        *([label, *row] for _, label, _, row in BY_FEATURE),
        ["NMR_METABOLITE_DATA_END"],
        ["METABOLITES_START"],
        ["metabolite_name", "class"],
        *([label, kind] for _, label, kind, _ in BY_FEATURE),
        ["METABOLITES_END"],
    ]


def peak_sheet():
    return {
        "Data": [["SampleID", "M1", "M2", "M3", "M4"], *([n, *row] for n, row in BY_SAMPLE)],
        "Peak": [
            ["Idx", "Name", "Label", "Class"],
            *([n, f"M{n}", label, kind] for n, label, kind, _ in BY_FEATURE),
        ],
    }


def long(heads):
    return [
        heads,
        *(
            [name, label, kind, n + len(name) * value % 1, value]
            for n, label, kind, row in BY_FEATURE
            for name, value in zip(IDS, row, strict=True)
        ),
    ]


def skyline():
    return long(["Replicate Name", "Molecule", "Molecule List", "Retention Time", "Total Area"])


def olink():
    return long(["SampleID", "Assay", "Panel", "Count", "NPX"])


def turned():
    return [
        ["Compound", "Class", "mzmed", *IDS, "Comment"],
        *([label, kind, 88.1 * n, *row, "checked"] for n, label, kind, row in BY_FEATURE),
    ]
