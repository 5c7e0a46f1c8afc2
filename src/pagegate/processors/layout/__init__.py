"""Regions, roles and reading order, for native and OCR words alike."""

from pagegate.processors.contract import Context
from pagegate.processors.extract.direction import RIGHT_TO_LEFT, in_reading_order
from pagegate.processors.layout import roles
from pagegate.processors.layout.crops import store_crops
from pagegate.processors.layout.equations import gather_equations
from pagegate.processors.layout.figures import find_figures
from pagegate.processors.layout.headings import mark_headings
from pagegate.processors.layout.lines import build_lines, mark_bullets, turned_lines
from pagegate.processors.layout.margins import mark_margins, take_watermarks
from pagegate.processors.layout.model import Region, body_style
from pagegate.processors.layout.notices import find_frames, gather_notices
from pagegate.processors.layout.order import reading_order
from pagegate.processors.layout.paragraphs import build_paragraphs
from pagegate.processors.tables.detect import find_tables
from pagegate.schemas.document import FURNITURE, ElementType
from pagegate.schemas.events import Job
from pagegate.schemas.page import Block, PageContent


def layout(page: PageContent, job: Job, context: Context) -> None:
    watermarks, page.words = take_watermarks(page.words)
    tables = [Region(block.type, block.box, block=block) for block in find_tables(page, job, context)]

    lines = build_lines([word for word in page.words if not word.angle])
    mark_bullets(lines, page.shapes)
    regions = build_paragraphs(lines, [rule for rule in page.rules if rule.width > rule.height])
    body = body_style(regions, page.pictures)
    regions += [Region.of([line]) for line in turned_lines([word for word in page.words if word.angle])]
    regions = find_figures(page, regions, tables, body) + tables

    mark_margins(regions, page.frame, body)
    regions = roles.gather_captions(regions, body)
    roles.mark_footnotes(regions, page, body)
    roles.mark_code(regions, body, any(not line.style.mono and len(line.words) > 5 for line in lines))
    regions = gather_notices(gather_equations(regions, page.rules, body), find_frames(page))
    mark_headings(regions, body)
    roles.mark_list_items(regions)

    ordered = _in_order(regions, page, body.size) + watermarks
    page.blocks, page.words = [_block(region) for region in ordered], []
    store_crops(page, job, context)


def _in_order(regions: list[Region], page: PageContent, size: float) -> list[Region]:
    """Headers, the text, its footnotes, then footers."""
    zones: list[list[Region]] = [[], [], [], []]
    for region in regions:
        if region.type in FURNITURE:
            zones[0 if region.type is ElementType.HEADER or region.box.cy < page.frame.cy else 3].append(region)
        else:
            zones[2 if region.type is ElementType.FOOTNOTE and not region.role else 1].append(region)
    text = "".join(region.text for region in zones[1])
    backwards = 2 * len(RIGHT_TO_LEFT.findall(text)) > len(text)
    return [region for zone in zones for region in reading_order(zone, size, backwards)]


def _block(region: Region) -> Block:
    lines = [in_reading_order(line.words) for line in region.lines]
    return region.block or Block(region.type, region.box, lines, region.role, round(region.confidence, 2))
