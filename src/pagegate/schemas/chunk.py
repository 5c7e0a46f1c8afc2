"""What a retrieval index stores: a passage, with all that is needed to filter it and to cite it."""

from datetime import date
from typing import Literal

from pydantic import Field

from pagegate.schemas.base import BlobRef, Model
from pagegate.schemas.document import BBox, ElementType, Scope, Status
from pagegate.schemas.locator import Locator
from pagegate.schemas.reasons import ReasonCode

RegionRole = Literal["body", "warning", "caption", "footnote"]
Tier = Literal["high", "medium", "low"]


class Region(Model):
    """A place on a page from which some of a chunk's text came."""

    page: int
    bbox: BBox
    element_id: str
    role: RegionRole


class Gap(Model):
    """A withheld part whose marker is in a chunk. It says where and why, and never what was read."""

    withheld_id: str
    code: ReasonCode
    scope: Scope
    page: int | None
    element_id: str
    cell_id: str | None


class Picture(Model):
    """A figure or an equation in a chunk, for a model that reads images."""

    element_id: str
    page: int
    crop: BlobRef


class Chunk(Model):
    chunk_id: str
    kind: Literal["text", "table_row"]
    """`table_row` if it holds rows of a table."""
    text: str
    """What to embed: the title and the section path, the body with its warnings and captions, and its footnotes."""
    body: str
    title: str = ""
    warnings: list[str]
    section_path: list[str]
    withheld: list[Gap] = Field(default_factory=list)
    figures: list[Picture] = Field(default_factory=list)
    document_id: str
    document_version_id: str
    source_name: str
    checksum: str
    """The SHA-256 of the source file."""
    pages: list[int]
    page_labels: list[str] = Field(default_factory=list)
    """For each of `pages`, its number as printed, or else as counted."""
    locators: list[Locator] = Field(default_factory=list)
    """Where the body is in a file without pages, whose chunks have no `pages` and no `boxes`."""
    element_ids: list[str]
    element_types: list[ElementType]
    """One for each of `element_ids`."""
    cell_ids: list[str]
    boxes: list[Region]
    parser_mode: Literal["native", "ocr", "mixed"]
    generated_by: list[str] = Field(default_factory=list)
    """The vision models that read or wrote some of its text."""
    parser_revision: str
    policy_revision: str
    language: str | None
    status: Status
    confidence_tier: Tier
    owner: str | None
    access: list[str]
    valid_from: date | None
    valid_until: date | None
    previous_chunk_id: str | None = None
    next_chunk_id: str | None = None
