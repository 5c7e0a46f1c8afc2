"""A page's trace: how it was read, and the evidence that the gate checks its elements against."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from pagegate.schemas.base import BlobRef, Model, is_absent
from pagegate.schemas.spans import BBox, TextSource, TextSpan


class TextHealth(Model):
    """The native text layer, counted in characters."""

    healthy: int = 0
    unhealthy: int = 0
    hidden: int = 0
    faults: list[str] = Field(default_factory=list)


class OcrRegion(Model):
    bbox: BBox
    cause: str
    engine: str | None = None
    """Null if the region needed OCR and was not read."""
    preprocessing: list[str] = Field(default_factory=list)


class CriticalToken(Model):
    """A code, quantity or state that OCR read, and how sure that reading is."""

    kind: str
    text: str
    bbox: BBox
    confidence: float | None = None
    status: Literal["confirmed", "doubtful", "clash"]
    candidates: list[str] = Field(default_factory=list)


class Decision(Model):
    """A choice between native and OCR text."""

    bbox: BBox
    chosen: str
    source: TextSource
    alternatives: list[str]
    reason: str


@dataclass(slots=True, kw_only=True)
class InkRun:
    """Words that stand side by side."""

    text: str
    box: list[float]
    """Normalized, as in `BBox`."""
    confidence: float | None = None
    """That of the middling word, where OCR read them."""


class ModelUsage(Model):
    """What a page asked of a vision model for one purpose."""

    engine: str
    """Its name in the policy."""
    model: str
    purpose: str
    """`engine`, `second_try`, `formulas` or `figures`."""
    calls: int = 0
    """Those that were answered."""
    input_tokens: int = 0
    output_tokens: int = 0
    failure: str | None = None
    """Why a question went unanswered, so that the local reading stands."""


class Generated(Model):
    """What a vision model wrote of a crop, before the gate has checked it."""

    crop: str
    """The crop's key."""
    model: str
    text: str


class Trace(Model):
    """How a page came to be read as it was."""

    route: list[str] = Field(default_factory=list)
    text_health: TextHealth = Field(default_factory=TextHealth)
    ink: list[InkRun] = Field(default_factory=list)
    """The page's text as it was handed to layout. The gate holds the elements against it."""
    marks: list[str] = Field(default_factory=list)
    """Of a scan, taken before OCR: a coarse grid over the displayed page, with # for print and ~ for soft marks."""
    turn: int = 0
    """The clockwise turn, in degrees, that sets the displayed page's text upright."""
    ocr_regions: list[OcrRegion] = Field(default_factory=list)
    critical_tokens: list[CriticalToken] = Field(default_factory=list)
    decisions: list[Decision] = Field(default_factory=list)
    orphan_spans: list[TextSpan] = Field(default_factory=list)
    timings: dict[str, float] = Field(default_factory=dict)
    """CPU seconds by stage."""
    artifacts: dict[str, BlobRef] = Field(default_factory=dict)
    model_usage: list[ModelUsage] = Field(default_factory=list, exclude_if=is_absent)
    generated: list[Generated] = Field(default_factory=list, exclude_if=is_absent)
