"""How a file is read."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from pyhoma.settings import Numbers, Where, as_text, settings


def _as_texts(value: Any) -> Any:
    return tuple(map(str, value if isinstance(value, list | tuple | set) else [value]))


# A number or a path is taken as its text.
_Text = Annotated[str | None, BeforeValidator(as_text)]
_Texts = Annotated[tuple[str, ...], BeforeValidator(_as_texts)]


@settings
class ReadSettings:
    """What `read_table` takes. `sheet` and the layout settings describe the first file only."""

    join: Annotated[
        _Texts, Field(description="Further files, matched by ID; FILE#SHEET picks a sheet.")
    ] = ()
    id: Annotated[
        _Texts,
        Field(description="The column that identifies a row: one name, or one for each file."),
    ] = ()
    strip_id: Annotated[
        _Texts, Field(description="Text to take off the start or end of IDs, such as .mzML.")
    ] = ()
    where: Where = ()
    missing_codes: Annotated[
        _Texts, Field(description="Numbers or words that mean missing, such as -99.")
    ] = ()
    below_codes: Annotated[
        _Texts, Field(description="Numbers or words that mean below the limit, such as ND.")
    ] = ()
    real_values: Annotated[
        Numbers, Field(description="Numbers such as -9 that look like codes but were measured.")
    ] = ()
    recode: Annotated[
        dict[str, str],
        Field(description="Labels to respell, as Femal=Female, or Sex:f=F for one column."),
    ] = Field(default_factory=dict)
    annotations: Annotated[
        _Text, Field(description="A file, or FILE#SHEET, with the features' labels and classes.")
    ] = None
    layout: Annotated[
        str | None,
        Field(
            description="A vendor's, such as metabolon; plain guesses nothing. By default found."
        ),
    ] = None
    sheet: Annotated[
        _Text, Field(description="A workbook's sheet, by name or number, or an R file's object.")
    ] = None
    samples_in: Annotated[
        Literal["rows", "columns"], Field(description="Whether a sample is a row or a column.")
    ] = "rows"
    samples: Annotated[
        _Texts,
        Field(description="The columns that are samples, if others describe the features."),
    ] = ()
    long: Annotated[
        _Texts,
        Field(
            description="For a row per sample and feature: the sample, feature and value columns."
        ),
    ] = ()
    header_row: Annotated[
        int | None, Field(ge=1, description="The row of names, from 1. By default it is found.")
    ] = None
    first_row: Annotated[
        int | None, Field(ge=2, description="The first row of data. By default it is found.")
    ] = None
    separator: Annotated[
        str | None, Field(description="Between cells: a character, or tab. By default it is found.")
    ] = None
    decimal: Annotated[
        Literal[".", ","] | None,
        Field(description="The decimal mark, needed only where a number such as 1,234 is unclear."),
    ] = None
    encoding: Annotated[
        str | None, Field(description="The text encoding, such as cp1252. By default UTF-8.")
    ] = None

    def __post_init__(self) -> None:
        if len(self.long) not in (0, 3):
            raise ValueError(
                "long: give three columns: the sample's, the feature's and the value's"
            )
        if self.long and (self.samples or self.samples_in == "columns"):
            raise ValueError("long: a long table has no samples in columns. Leave one setting out")

    @property
    def is_plain(self) -> bool:
        """Whether nothing is to be guessed."""
        return (self.layout or "").lower() == "plain"
