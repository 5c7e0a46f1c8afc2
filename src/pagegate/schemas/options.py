"""What a producer, an operator or the policy says about a document and how to read it."""

from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from pagegate.schemas.base import Model
from pagegate.schemas.languages import Language
from pagegate.schemas.page_ranges import checked_range

OcrMode = Literal["auto", "never", "always"]


class Metadata(Model):
    """What the producer knows about a document. It reaches subscribers unchanged."""

    producer: str = "default"
    """The system that sent the document: the "source" that policy routes and the ledger reports by."""
    owner: str | None = None
    access: list[str] = Field(default_factory=list)
    """The groups or users who may read it."""
    valid_from: date | None = None
    valid_until: date | None = None
    document_class: str | None = None
    labels: dict[str, str] = Field(default_factory=dict)


class Reading(Model):
    """How to read pages. A null field leaves the choice to the policy."""

    pages: list[int] | None = None
    """The pages meant; null means all."""
    ocr: OcrMode | None = None
    engine: str | None = None
    languages: list[Language] | None = None
    """ISO 639-1 codes. Without any, the script is detected."""
    rotate: Literal[0, 90, 180, 270] | None = None
    """The clockwise turn that sets the displayed page upright."""
    crop: list[float] | None = None
    """Read only this part of the displayed page: x, y, width and height in 0..1."""
    page_range: Annotated[str, AfterValidator(checked_range)] | None = None
    """Read only these pages of the file, such as `1-20,35`. The document keeps their numbers."""


def merge_readings(readings: list[Reading], page: int) -> Reading:
    """Returns one page's reading, in which each field comes from the last entry that sets it."""
    chosen: dict[str, object] = {}
    for reading in readings:
        if reading.pages is None or page in reading.pages:
            chosen |= reading.model_dump(exclude_none=True, exclude={"pages"})
    return Reading.model_validate(chosen)
