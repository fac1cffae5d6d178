"""What a result has to say about its data. A note is data, and is worded here alone."""

import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, Literal

from pyhoma.wording import called, counted, listing

# A caution may overturn the result, and comes before it. A decision was taken for the user, and
# follows the headline. A detail comes last.
Severity = Literal["caution", "decision", "detail"]
_CAUTION = "Caution: "


class Kind(Enum):
    """A severity and a wording. `{x:names}` lists names, and `{x:#row}` counts rows."""

    # Reading. These give a row's number, and never its cells.
    SHEET_CHOSEN = "detail", "{file} was read. Set sheet to read another."
    LAYOUT = "detail", "{file} was read in the layout {layout!r}."
    SKIPPED = "detail", "{file}: {which} skipped {why}."
    ANNOTATIONS = "detail", "{file}: {which} read as describing the features."
    ONE_ANNOTATION = (
        "detail",
        "{file}: row {row} was read as describing the features. Set first_row if it is a sample, "
        "or samples_in if it is a variable.",
    )
    TOTALS_SKIPPED = "decision", "{file}: {which} skipped, as totals or means of the others."
    EMPTY_ROWS = "detail", "{file}: empty rows among the data were skipped ({count:,})."
    SHORT_HEADER = (
        "detail",
        "{file}: the header is one cell short, as R's write.table leaves it, so the first column "
        "was read as {column!r}.",
    )
    VALUE_CHOSEN = "detail", "{file}: {value!r} was read for each sample, and not {others:names}."
    STATUSES = (
        "detail",
        "{file}: by the columns of status ({count:,}), a value marked < LOD is below the limit, "
        "and a failed one is missing.",
    )
    NESTED_COLUMNS = "detail", "{file}: {names:names} holds lists or a matrix, and was not read."
    VALUE_LABELS = "detail", "{file}: codes were read, not their value labels, in {names:names}."
    UNCALCULATED = (
        "detail",
        "{file} has formulas with no stored result, which are read as missing. Open it in a "
        "spreadsheet and save it to calculate them.",
    )
    MARKS_CONVERTED = (
        "detail",
        "{file}: decimal commas, marks between thousands or typeset minus signs were converted in "
        "{names:names}.",
    )
    VENDOR_TAGS = (
        "detail",
        "{file}: the vendor's tags for no result ({count:,}) are missing values.",
    )
    VENDOR_BLANKS = (
        "decision",
        "{file}: empty cells ({count:,}) were read as not detected, as the vendor means them. Set "
        "missing_codes to '' to read them as missing.",
    )
    CODES_READ = "detail", "{file}: {codes} read as {meaning}, {count:#time}, in {names:names}."
    CODES_ABSENT = "detail", "{file}: no cell holds {codes}."
    CODES_SPARED = (
        "detail",
        "{file}: below_codes was not applied to the numbers in {names:names}, which are single "
        "digits, as a category's codes are.",
    )
    RECODED = "detail", "{file}: cells of {column!r} were recoded ({count:,})."
    UNANNOTATED = "detail", "{file} does not list {names:names}, which lie among its features."
    JOINED = "detail", "The files were joined by {column!r}."
    NEAR_IDS = (
        "decision",
        "Some IDs of {file} found no match, but would without a prefix or suffix. Set strip_id to "
        "{affixes:names} to match them.",
    )
    COLUMNS_AGREE = "detail", "{file} and an earlier file agree on {names:names}, so one was kept."
    COLUMNS_DIFFER = (
        "detail",
        "{file} and an earlier file differ on {names:names}, so each has its file's name.",
    )

    # Quality control
    CONTROLS_EXCLUDED = (
        "decision",
        "Excluded {kinds}, as marked in {columns:names}. Set keep_qc if they are participants.",
    )
    ZEROS_UNDETECTED = (
        "decision",
        "Zeros were taken as below the detection limit, as the vendor means them. Read the file "
        "with real_values 0 to keep them.",
    )

    # Preparing
    HOMA_COMPUTED = (
        "detail",
        "{outcome} is HOMA-IR from {glucose} ({glucose_unit}) and {insulin} ({insulin_unit}).",
    )
    HOMA_REPLACED = "detail", "The computed {outcome} is used in place of the table's own."
    GROUPED = (
        "decision",
        "Records with the same {column} were taken as one participant or group, and kept together. "
        "groups=False takes every record as independent.",
    )
    ALIKE_GROUPED = (
        "decision",
        "By their measurements, {count:#record} are repeats of {groups:#participant}, and each "
        "one's were kept together. groups=False takes every record as independent.",
    )
    LOGGED = "decision", "Because of skew, logs were taken of {what}. log=[] logs nothing."
    RANKED = (
        "decision",
        "Because of skew, and zeros that have no log, the normal scores of the ranks were taken of "
        "{what}. log=[] transforms nothing.",
    )
    AS_CATEGORIES = (
        "decision",
        "The numbers in {names:names} act as codes, and were adjusted for as categories. "
        "categorical=[] takes them as quantities.",
    )
    SUMMARIES_EXCLUDED = "decision", "Excluded {count:#row} of totals or averages of the others."
    SOURCE_EXCLUDED = (
        "decision",
        "Excluded {names:names} from the features: alone or with another column, it all but is "
        "the outcome. A feature that is named exactly is kept.",
    )
    FEW_GROUPS = (
        "detail",
        "With fewer than {fewest} groups, the intervals hold for these groups only.",
    )
    UNWEIGHTED = "decision", "With no column {column}, its participants weigh the same."
    CATEGORIES = "detail", "{column} was taken as {count} categories."
    RESPELT = "detail", "{names:names} matched a name despite case or spaces."
    BELOW_LIMIT = (
        "detail",
        "Values below a detection limit ({count:,}) were set below their column's smallest "
        "measured value.",
    )
    IMPUTED = "detail", "Missing values ({count:,}) were imputed."
    GAPS_FILLED = (
        "decision",
        "Missing values ({count:,}, in {people:#participant}) were imputed. impute=False excludes "
        "those participants.",
    )
    MANY_EXCLUDED = (
        "caution",
        "Caution: {lost:,} of {total:,} participants were excluded: {reason}.",
    )
    SOURCE_KEPT = (
        "caution",
        "Caution: {names:names}, alone or with another column, all but is the outcome. It was "
        "kept as it was named exactly. If the outcome was derived from it, exclude it.",
    )

    # Exploring
    SMALL_EXPECTED_COUNT = (
        "detail",
        "An expected count of {column} is under 5, so its p-value is rough.",
    )
    COUNTED_AS_LOW = "detail", "Values of {column} below a detection limit count as low."
    RANK_REACHED = "detail", "The data have rank {rank}, so there are no further components."

    CODED = "decision", "{outcome} was taken as 1 for {positive!r} and 0 for {negative!r}."

    # The scan
    TWO_VALUES = (
        "decision",
        "{outcome} has two values, and was modelled by linear regression. family='binomial' gives "
        "odds ratios.",
    )
    IN_NO_SUBGROUP = "detail", "Participants who miss {column} ({count:,}) are in no subgroup."

    # The signature
    OFTEN_MISSING = "detail", "{names:names} (in the signature) is often missing."
    RESAMPLES_SKIPPED = "detail", "Skipped {count:#resample} with too few participants."
    FOLDS_SKIPPED = (
        "detail",
        "The {metric} leaves out {count:#outer fold} in which it cannot be measured.",
    )
    R_WARNED = "detail", 'R warned {count:#time}: "{text}".'

    # Evaluating a saved model
    TRAINING_COHORT = (
        "caution",
        "Caution: the model was fitted to these very participants, so this is no validation, and "
        "every figure flatters it. Use another cohort, or the signature study's internal estimate.",
    )
    TRAINED_HERE = (
        "caution",
        "The model was fitted to these very participants, for another outcome. Where the two "
        "outcomes are related, that can strengthen the association.",
    )
    HOLDS_TRAINING = (
        "caution",
        "Caution: the model was fitted to {count:#participant} of this table, and some or all of "
        "them are evaluated here, which flatters it. Exclude them with where.",
    )
    SAME_TABLE = (
        "decision",
        "The model was fitted to {count:#participant} of this table. The figures are out of sample "
        "only if none of them is among those chosen here.",
    )
    SIZE_OF_TRAINING = (
        "caution",
        "The model was fitted to {count:#participant}, as many as are here. If they are the same "
        "people, this is no validation.",
    )
    UNITS_UNCHECKED = (
        "decision",
        "The model has no means or SDs, so the units of its columns could not be checked.",
    )
    OLD_MODEL = (
        "detail",
        "The model has format 1, which holds values of its training participants. So do its "
        "copies in an output folder, model.json and score.R.",
    )

    def __init__(self, severity: Severity, wording: str) -> None:
        self.severity, self.wording = severity, wording

    def __call__(self, *, private: Mapping[str, Any] | None = None, **facts: Any) -> "Note":
        """A note of this kind. Facts that may point to a person go in `private`."""
        return Note(self, facts, private or {})


# Found in the training cohort, and then true of every cohort.
OF_THE_DESIGN = {
    Kind.LOGGED,
    Kind.RANKED,
    Kind.AS_CATEGORIES,
    Kind.CATEGORIES,
    Kind.SOURCE_EXCLUDED,
    Kind.SOURCE_KEPT,
}


@dataclass(frozen=True)
class Note:
    """One thing that was done to the data, or seen in them."""

    kind: Kind
    facts: Mapping[str, Any]
    private: Mapping[str, Any] = field(default_factory=dict)  # None once a fact is withheld
    cohort: str = ""
    part: str = "cohort"  # what `cohort` names

    def sentence(self, cohorts: Sequence[str] = ()) -> str:
        """The note in words, as said of its own cohort or of all these."""
        wording, cohorts = self.kind.wording, cohorts or [self.cohort]
        text = _Formatter().vformat(wording, (), {**self.facts, **self.private})
        if not all(cohorts):
            return text
        place = called(cohorts, self.part)
        if wording.startswith(_CAUTION):
            return f"{_CAUTION}in {place}, {text.removeprefix(_CAUTION)}"
        start = text[0].lower() if wording[:2].istitle() and wording[1].islower() else text[0]
        return f"In {place}, {start}{text[1:]}"

    def shareable(self) -> "Note":
        """The note without its private facts."""
        return replace(self, private=dict.fromkeys(self.private))


class _Formatter(string.Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if value is None:
            return "…"
        if format_spec == "names":
            return listing(value)
        if format_spec.startswith("#"):
            return counted(value, format_spec[1:])
        return format(value, format_spec)
