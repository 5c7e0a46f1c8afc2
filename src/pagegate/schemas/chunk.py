"""What a retrieval index stores: a passage, with all that is needed to filter it and to cite it."""

from datetime import date
from typing import Literal

from pagegate.schemas.base import Model
from pagegate.schemas.document import BBox, ElementType, Status

RegionRole = Literal["body", "warning", "caption", "footnote"]
Tier = Literal["high", "medium", "low"]


class Region(Model):
    """A place on a page from which some of a chunk's text came."""

    page: int
    bbox: BBox
    element_id: str
    role: RegionRole


class Chunk(Model):
    chunk_id: str
    kind: Literal["text", "table_row"]
    text: str
    """What to embed: the section path, the warnings that apply, the body, and its footnotes."""
    body: str
    warnings: list[str]
    section_path: list[str]
    document_id: str
    document_version_id: str
    source_name: str
    checksum: str
    """The SHA-256 of the source file."""
    pages: list[int]
    element_ids: list[str]
    element_types: list[ElementType]
    """One for each of `element_ids`."""
    cell_ids: list[str]
    boxes: list[Region]
    parser_mode: Literal["native", "ocr", "mixed"]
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
