"""Regions, roles and reading order, for native and OCR words alike."""

from collections import defaultdict

from pagegate.processors.boxes import SpatialIndex, clusters
from pagegate.processors.contract import Context
from pagegate.processors.extract.direction import RIGHT_TO_LEFT, in_reading_order
from pagegate.processors.layout import roles
from pagegate.processors.layout.captions import gather_captions
from pagegate.processors.layout.code import gather_code, mark_fixed_pitch
from pagegate.processors.layout.crops import store_crops
from pagegate.processors.layout.equations import gather_equations
from pagegate.processors.layout.figures import find_figures
from pagegate.processors.layout.frames import find_frames, frame_of
from pagegate.processors.layout.headings import mark_headings
from pagegate.processors.layout.icons import mark_icons
from pagegate.processors.layout.leaders import with_tied_notes
from pagegate.processors.layout.lines import build_lines, mark_bullets
from pagegate.processors.layout.margins import mark_margins
from pagegate.processors.layout.model import Region, body_style
from pagegate.processors.layout.notices import gather_notices, mark_sidebars
from pagegate.processors.layout.order import reading_order
from pagegate.processors.layout.overprints import take_line_numbers, take_watermarks
from pagegate.processors.layout.paragraphs import build_paragraphs, with_values_in_rows
from pagegate.processors.layout.tags import TaggedLine, in_tagged_order, propose_tagged, read_tags
from pagegate.processors.lines import Line, Style, split_runs
from pagegate.processors.proposals import resolve
from pagegate.processors.tables.detect import find_tables
from pagegate.schemas.document import FURNITURE, ElementType, PageType
from pagegate.schemas.events import Job
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Block, PageContent, Shape, Word


def layout(page: PageContent, job: Job, context: Context) -> None:
    mark_icons(page)
    mark_fixed_pitch(page.words)
    watermarks, page.words = take_watermarks(page.words)
    line_numbers, page.words = take_line_numbers(page.words, page.frame)
    pieces = split_runs(page.words)
    tables = find_tables(page, pieces)
    pieces = _outside_tables(pieces, page.words) if tables else pieces
    frames = SpatialIndex(Shape(box) for box in find_frames(page, tables))
    regions, body = _text_regions(pieces, page, tables, frames)
    placed = [_table_region(block) for block in tables]
    regions = find_figures(page, regions, placed, body) + placed

    mark_margins(regions, page.frame, body)
    regions = gather_captions(regions, body)
    roles.mark_footnotes(regions, page, body)
    regions = with_values_in_rows(gather_code(regions, body))
    regions = gather_notices(gather_equations(regions, page, body), frames, page, body)
    mark_headings(regions, page, body)
    roles.mark_list_items(regions)
    tags: dict[Region, TaggedLine] = {}
    if page.tagged and page.page_type is not PageType.SCANNED:
        tags = read_tags(regions, context.source(job).page(page.number), page.to_display.inverse())
        propose_tagged(tags)
    mark_sidebars(regions, frames)

    ordered = with_tied_notes(_in_order(regions, page, body.size, tags), page)
    ordered += [(each, "laid over the page") for each in line_numbers + watermarks]
    page.blocks, page.words = [_block(region, place) for region, place in ordered], []
    store_crops(page, job, context)


def _outside_tables(pieces: list[Line], free: list[Word]) -> list[Line]:
    """What is left of the pieces once tables have taken their words."""
    kept = set(map(id, free))
    left = ((piece, [word for word in piece.words if id(word) in kept]) for piece in pieces)
    return [piece if len(words) == len(piece.words) else Line(words) for piece, words in left if words]


def _text_regions(
    pieces: list[Line], page: PageContent, tables: list[Block], frames: SpatialIndex[Shape]
) -> tuple[list[Region], Style]:
    """Paragraphs, and the style of the running text. Words in a picture or a frame never join those set round it."""
    pictures = SpatialIndex(Shape(box) for box in page.pictures if page.page_type is not PageType.SCANNED)
    turned, pictured = list[Line](), list[Line]()
    zones: dict[Box | None, list[Line]] = defaultdict(list)
    for piece in pieces:
        if piece.words[0].angle:
            turned.append(piece)
        elif piece.style.ocr and any(pictures.within(*piece.box)):
            pictured.append(piece)
        else:
            frame = frame_of(piece.box, frames) if frames else None
            zones[frame if frame and frame.height > 2.5 * piece.size else None].append(piece)
    blanks = SpatialIndex([*page.shapes, *(Shape(rule) for rule in page.rules if rule.width > rule.height)])
    lines = [build_lines(zone, blanks) for zone in zones.values()]
    mark_bullets([line for zone in lines for line in zone], page.shapes)
    dividers = SpatialIndex(Shape(rule) for rule in page.rules if rule.width > rule.height)
    floats = SpatialIndex([*map(Shape, page.pictures), *frames.within(*page.frame)])
    regions = build_paragraphs(lines, dividers, floats)
    inset = build_paragraphs([build_lines(pictured, blanks)], dividers, floats)
    return regions + inset + _turned_regions(turned), body_style(regions, inset, tables)


def _turned_regions(lines: list[Line]) -> list[Region]:
    """Lines that run up or down the page. Long ones that lie close are a paragraph; a chart's labels are not."""
    regions = []
    for group in clusters([line.box.padded(0.3 * line.size, 0) for line in lines], 0, 0):
        own = [lines[index] for index in group]
        angles = {line.words[0].angle for line in own}
        if angles in ({90}, {270}) and any(len(line.words) > 5 for line in own):
            regions.append(Region.of(sorted(own, key=lambda line: line.box.cx, reverse=angles == {90})))
        else:
            regions += [Region.of([line]) for line in own]
    return regions


def _table_region(table: Block) -> Region:
    region = Region(table.box, block=table)
    region.proposals = table.proposals
    region.type, region.role, region.confidence = resolve(table.proposals)
    return region


def _in_order(
    regions: list[Region], page: PageContent, size: float, tags: dict[Region, TaggedLine]
) -> list[tuple[Region, str]]:
    """Headers, the text, its footnotes, then footers."""
    zones: list[list[Region]] = [[], [], [], []]
    for region in regions:
        if region.type in FURNITURE:
            zones[0 if region.type is ElementType.HEADER or region.box.cy < page.frame.cy else 3].append(region)
        else:
            zones[2 if region.type is ElementType.FOOTNOTE and not region.role else 1].append(region)
    text = "".join(region.text for region in zones[1])
    backwards = 2 * len(RIGHT_TO_LEFT.findall(text)) > len(text)
    names = ("header", "text", "footnotes", "footer")
    parts = [reading_order(zone, name, size, page.rules, backwards) for zone, name in zip(zones, names, strict=True)]
    placed = [region for region, _ in parts[1]]
    if tags and (declared := in_tagged_order(placed, tags)) and declared != placed:
        parts[1] = [(region, "text > in the order of the file's tags") for region in declared]
    return [each for part in parts for each in part]


def _block(region: Region, place: str) -> Block:
    block = region.block or Block(region.type, region.box, [in_reading_order(line.words) for line in region.lines])
    block.role, block.level, block.breaks = region.role, region.level, region.breaks
    block.proposals, block.place = region.proposals, place
    block.confidence = region.confidence
    return block
