"""What the file itself says is on a page, held against what a reader sees there."""

from itertools import groupby

from pagegate.processors.contract import Context
from pagegate.processors.extract.art import read_art
from pagegate.processors.extract.damage import damage_met, forget_warnings
from pagegate.processors.extract.direction import in_reading_order
from pagegate.processors.extract.fonts import find_disputes, lying_fonts, restore_capitals
from pagegate.processors.extract.health import split_by_health
from pagegate.processors.extract.ink import PageInk
from pagegate.processors.extract.ligatures import map_ligatures
from pagegate.processors.extract.marks import mark_map
from pagegate.processors.extract.routing import route
from pagegate.processors.extract.spans import main_direction, read_lines, take_strokes
from pagegate.processors.extract.underscores import with_underscores
from pagegate.processors.extract.visibility import split_by_visibility
from pagegate.processors.extract.words import build_words, without_overprint
from pagegate.schemas.document import PageType
from pagegate.schemas.events import Job
from pagegate.schemas.geometry import IDENTITY, Transform
from pagegate.schemas.page import PageContent


def extract(page: PageContent, job: Job, context: Context) -> None:
    forget_warnings()
    source, reading = context.source(job).page(page.number), context.reading(job, page.number)
    page.width, page.height = source.pdf.rect.width, source.pdf.rect.height
    page.rotation, page.to_pdf = source.pdf.rotation, source.to_pdf

    page.tagged, page.bookmarked = source.catalog_has("StructTreeRoot"), source.catalog_has("Outlines/First")
    map_ligatures(source)
    lines = read_lines(source, IDENTITY)
    turn = -main_direction(lines) % 360 if reading.rotate is None else reading.rotate
    to_frame = Transform.turn(turn, page.width, page.height)
    if turn:
        page.to_display = to_frame.inverse()
        lines = read_lines(source, to_frame)

    strokes = take_strokes(lines)
    disputes = find_disputes(source, to_frame)
    restore_capitals(lines, disputes)

    ink = PageInk(source, to_frame, page.frame)
    visible, hidden = split_by_visibility(build_words(lines), ink, source, to_frame)
    runs = groupby(without_overprint(visible), lambda word: word.line)
    words = [word for _, run in runs for word in in_reading_order(list(run))]
    healthy, unhealthy = split_by_health(words, lying_fonts(lines, disputes), page.trace.text_health)
    art = read_art(source, to_frame, ink)

    page.words = with_underscores(healthy, art.dashes, ink)
    page.rules, page.shapes, page.pictures = art.rules, art.shapes + strokes, art.pictures
    page.trace.text_health.hidden = sum(len(drawn.word.text) for drawn in hidden)
    route(page, reading, unhealthy, [drawn.word for drawn in hidden], art.outlines, ink)
    if page.page_type is PageType.SCANNED and not reading.crop:
        page.trace.marks = mark_map(ink.ground, turn)
    page.problems += damage_met(page.number)
