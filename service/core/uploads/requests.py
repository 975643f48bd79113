"""A file's content and the choices for reading it. Its name is only ever a label."""

import base64
import re
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from candy_engine.errors import InputError
from candy_engine.wording import by_reader
from service.core.requests import Request, Text

if TYPE_CHECKING:
    from warehouse.readers.formats import UserFile
    from warehouse.readers.input_table import Choices

UPLOAD_BYTES = 100_000_000
"""The largest file to import. As text, that is three million rows of sales."""
SITE_FILE_BYTES = 5_000_000
"""The largest list of sites to read without importing it, which anyone may send to a server."""


class Upload(Request):
    text: str | None = None
    """A table as CSV, TSV or GeoJSON."""
    base64: str | None = None
    """Or a whole file: those formats, xlsx, Parquet, GeoPackage, or a zipped shapefile."""

    @property
    def has_file(self) -> bool:
        return self.text is not None or self.base64 is not None

    def file(self, name: str) -> "UserFile":
        from warehouse.readers.formats import UserFile

        # Some browsers and programs send the whole path that the file has on their machine.
        label = " ".join(re.split(r"[/\\]", name)[-1].split()) or "The file"
        if len(content := self._content()) > UPLOAD_BYTES:
            raise InputError(
                f"{label} is larger than the limit of {UPLOAD_BYTES // 10**6} MB. Zip it"
                + by_reader(", or load it with `candy import`.", ", or add it in parts.")
            )
        return UserFile(label, content)

    def _content(self) -> bytes:
        if (self.text is None) == (self.base64 is None):
            raise InputError("Give one of text and base64.")
        if self.text is not None:
            return self.text.encode(errors="replace")
        try:
            return base64.b64decode("".join((self.base64 or "").split()), validate=True)
        except ValueError:
            raise InputError(
                by_reader(
                    "base64 is not valid Base64. Send plain text as `text`.",
                    "The file did not arrive whole. Choose it again.",
                )
            ) from None


class FileRequest(Upload):
    columns: dict[Text, Text] = Field({}, max_length=100)
    """The header that gives a column, such as {"rent": "Asking"}. "" leaves a column out."""
    sheet: Text | None = None
    """The sheet or layer that holds the table."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where the file does not show it."""
    where: list[Text] = Field([], max_length=100)
    """Read only the rows that meet these: "City=Decatur", or ~ for contains, != and !~."""
    units: list[Text] = Field([], max_length=100)
    """A column's units, where the file does not say: "rent=monthly", "cost=thousands"."""
    hidden: Literal["skip", "read"] | None = None
    """What to do with a sheet's hidden and struck-out rows."""
    dates: Literal["month-first", "day-first"] | None = None
    """How to read 03/04/2021, where no other date shows it."""
    crs: Text | None = None
    """The coordinate system, such as EPSG:26916, where the file names none or the wrong one."""
    encoding: Text | None = None
    """The encoding of a file in base64, if it is not Unicode or Windows-1252."""
    geocode: bool | None = None
    """Whether rows with only an address may go to the Census geocoder. Ask the user first."""
    rough: bool = False
    """Place other rows at the middle of their ZIP code or town."""

    def choices(self, **more: Any) -> "Choices":
        from warehouse.readers.input_table import Choices, named_values

        return Choices(
            columns=self.columns,
            where=self.where,
            units=named_values(self.units, "units", "NAME=UNITS"),
            read_hidden=None if self.hidden is None else self.hidden == "read",
            sheet=self.sheet,
            crs=self.crs,
            encoding=self.encoding if self.text is None else "utf-8",
            decimal_comma=None if self.decimal is None else self.decimal == "comma",
            day_first=None if self.dates is None else self.dates == "day-first",
            geocode=self.geocode,
            rough=self.rough,
            **more,
        )
