"""What the two publications print. Numbers are text, so that they keep their digits."""

PAPER = "Kvalheim 2022"
PAPER_CITATION = (
    "Kvalheim, Rajalahti and Aadland 2022, Metabolomics, doi:10.1007/s11306-022-01931-6"
)
PAPER_ROWS = 841

# In %, from the running text (sections 3.8, 4 and 4.2), which quotes five values from Table 1.
BLOCK_SCORES = {"adiposity": ("79.2", "27.7"), "activity": ("42.6", "11.4")}  # block, HOMA-IR
REMOVED = {"adiposity": ("24.5", "6.8"), "activity": ("9.3", "3.1")}  # HOMA-IR, lipoproteins
EXPLAINED_AFTER_ALL = "8.9"
EXPLAINED_WITH_BLOCK_COLUMNS = "9.0"
ADIPOSITY_BY_ACTIVITY = "23.7"

CASE_STUDY = "mvpa case study"
CASE_STUDY_CITATION = (
    "Baumeister, Aadland, Linington and Kvalheim 2024, BMC Bioinformatics 25:51, "
    "doi:10.1186/s12859-024-05660-6"
)

# Table 2 is as in the online documentation of mvpa. Shares are in %.
SEED = 55
LIPOPROTEIN_MAX_COMPONENTS = 6
LIPOPROTEIN_COMPONENTS = "4"
LIPOPROTEIN_SCORE = ("32.7", "24.4")  # block, HOMA-IR
TABLE_2_COMPONENTS = "7"
# Variance left in HOMA-IR, adiposity and activity; then variance explained in the same three.
TABLE_2 = {
    "unadjusted": ("100.0", "100.0", "100.0", "30.3", "72.2", "16.4"),
    "age": ("99.9", "99.9", "99.8", "30.2", "72.4", "16.4"),
    "age + sex": ("96.8", "95.9", "95.8", "27.1", "73.6", "13.2"),
    "age + sex + lipoproteins": ("74.3", "81.1", "92.0", "13.1", "54.1", "7.5"),
}
BMI_MEDIAN_SF = {"age + sex": "0.825824429806501", "age + sex + lipoproteins": "0.746970049858653"}
ALL_FEATURES_BMI_MEDIAN_SF = "0.661218836141203"
ALL_FEATURES_COMPONENTS = "3"
