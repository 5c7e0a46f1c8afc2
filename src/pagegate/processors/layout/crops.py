"""The pictures of figures and equations. A chart's labels and a scanned formula are checked against theirs."""

import hashlib
import io

from pagegate.processors.charts import figure_text
from pagegate.processors.charts.legend import Picture
from pagegate.processors.contract import Context
from pagegate.processors.frame import render_frame
from pagegate.processors.layout.formula_ink import loses_levels
from pagegate.processors.source import Pixels
from pagegate.processors.text import join_lines
from pagegate.schemas.document import ElementType, Proposal
from pagegate.schemas.events import Job
from pagegate.schemas.geometry import Transform
from pagegate.schemas.keys import artifact_key
from pagegate.schemas.page import Block, PageContent

PICTURED = (ElementType.FIGURE, ElementType.EQUATION)
DPI = 144
"""Small print in a chart is then 12 pixels tall, which a vision model can read."""
LONGEST_SIDE = 1536
"""Pixels. Vision models scale a larger picture down; `pagegate cite` draws a figure at any size."""
QUALITY = 80


def store_crops(page: PageContent, job: Job, context: Context) -> None:
    for block in page.blocks:
        box = block.box.padded(2).clipped(page.frame)
        if block.type not in PICTURED or min(box.width, box.height) < 2:
            continue
        scale = min(DPI / 72, LONGEST_SIDE / max(box.width, box.height))
        zoom = Transform(scale, 0.0, 0.0, scale)
        source = context.source(job).page(page.number)
        pixels = render_frame(page, source, zoom, zoom.box(box), color=True)
        if block.type is ElementType.FIGURE:
            block.labels = figure_text(block.lines, Picture(pixels, box))
        elif any(word.source == "ocr" for line in block.lines for word in line):
            _check_formula(block, pixels)
        data = _jpeg(pixels)
        name = f"crops/{hashlib.sha256(data).hexdigest()[:16]}.jpg"
        block.crop = context.store.put(artifact_key(job.document_version_id, name), data)


def _check_formula(block: Block, pixels: Pixels) -> None:
    if loses_levels(join_lines(block.lines), pixels):
        block.role, reason = "stacked", "its ink has fractions or powers that OCR did not read"
        sure = block.confidence or 1.0
        block.proposals.append(
            Proposal(source="graphics", type=block.type, confidence=sure, reason=reason, role="stacked")
        )


def _jpeg(pixels: Pixels) -> bytes:
    from PIL import Image  # Ten times as fast as MuPDF's encoder, which writes progressive files.

    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=QUALITY)
    return buffer.getvalue()
