"""The stated limits. They lie well above real use, so that a slip is refused before it costs."""

from pyhoma.errors import DataError

MAX_TABLE_BYTES = 4 * 2**30  # of a file, and of what a compressed one unpacks to
MAX_UNPACK_RATIO = 200  # unpacked to packed size, once past 64 MB
MAX_CELLS = 250_000_000
MAX_SHEET_CELLS = 30_000_000  # of a workbook sheet, from A1 to its last cell
MAX_ROWS = 10_000_000
MAX_COLUMNS = 200_000
MAX_SPLITS = 100_000  # also permutations and bootstrap refits
MAX_SPLIT_CELLS = 2_000_000_000  # splits times rows, or splits times features
MAX_RUNS = 10_000  # cross-validation runs or repeats
MAX_COMPONENTS = 100
MAX_STUDY_FILE_BYTES = 50_000_000
MAX_LEVELS = 50  # of a category in a cohort table or a partial correlation
MAX_SUBGROUPS = 12  # of a scan
MAX_PAIRS = 15_000_000  # of columns to correlate


def check_limit(what: str, amount: int, limit: int, remedy: str) -> None:
    """Refuse an `amount` of `what` that is past its limit."""
    if amount > limit:
        raise DataError(f"{what}: {amount:,} is past the limit of {limit:,}. {remedy}")
