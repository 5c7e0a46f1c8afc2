"""The extract stage: a page's native text and graphics, checked against a rendering of the page."""

from bisect import bisect_left, bisect_right

import numpy as np

from pagegate.processors.annotations import read_links
from pagegate.processors.contract import Context
from pagegate.processors.extract import vertical
from pagegate.processors.extract.big_signs import set_big_signs
from pagegate.processors.extract.cell_marks import unnamed_glyphs
from pagegate.processors.extract.damage import damage_reasons, forget_warnings
from pagegate.processors.extract.direction import each_in_reading_order
from pagegate.processors.extract.drawn_symbols import read_symbols
from pagegate.processors.extract.font_files import FontFiles, prepare_fonts, used_fonts
from pagegate.processors.extract.font_maps import find_conflicts, measure_glyphs, mismapped_fonts, restore_capitals
from pagegate.processors.extract.formulas import read_formulas
from pagegate.processors.extract.formulas.zones import cut_into_atoms
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.extract.graphics import read_graphics
from pagegate.processors.extract.health import split_by_health
from pagegate.processors.extract.ink import PageInk
from pagegate.processors.extract.learned_maps import LearnedMap, apply_map, doubt_fonts
from pagegate.processors.extract.misnamed import correct_misnamed
from pagegate.processors.extract.overprint import without_overprint
from pagegate.processors.extract.print_map import mark_map
from pagegate.processors.extract.redactions import black_bars, painted_out, redact, write_redactions
from pagegate.processors.extract.routing import route
from pagegate.processors.extract.spans import main_direction, read_glyphs, take_strokes
from pagegate.processors.extract.strikeouts import mark_struck
from pagegate.processors.extract.symbol_fonts import flag_unread_symbols, rename_symbols
from pagegate.processors.extract.underscores import with_underscores
from pagegate.processors.extract.visibility import find_visible, mark_camouflaged, reveal_type3
from pagegate.processors.extract.words import build_words
from pagegate.processors.source import SourcePage
from pagegate.schemas.document import REDACTED, PageType
from pagegate.schemas.events import Job
from pagegate.schemas.geometry import IDENTITY, Box, Transform
from pagegate.schemas.options import Reading
from pagegate.schemas.page import Comment, PageContent, Word


def extract(page: PageContent, job: Job, context: Context) -> None:
    read_native(page, context.source(job).page(page.number), context.reading(job, page.number), {})


def read_native(page: PageContent, source: SourcePage, reading: Reading, learned: LearnedMap) -> None:
    """`learned` is what OCR has found out about the page's broken fonts, if it has run."""
    forget_warnings()
    page.width, page.height = source.pdf.rect.width, source.pdf.rect.height
    page.rotation, page.to_pdf, page.label = source.pdf.rotation, source.to_pdf, source.label
    page.tagged, page.bookmarked = source.catalog_has("StructTreeRoot"), source.catalog_has("Outlines/First")

    fonts = prepare_fonts(source)
    turn, glyphs = _upright_glyphs(source, page, reading.rotate)
    to_frame = Transform.turn(turn, page.width, page.height)
    if turn:
        page.to_display = to_frame.inverse()
    glyphs, strokes = take_strokes(glyphs)
    ink, annotations = PageInk(source, to_frame, page.frame), source.annotations
    glyphs, mismapped, renamed = _check_characters(glyphs, used_fonts(fonts, glyphs), learned, ink)
    graphics = read_graphics(source, to_frame, ink)
    reveal_type3(glyphs, graphics, source, ink)
    mark_camouflaged(glyphs, ink)
    mark_struck(glyphs, graphics, [to_frame.box(box) for box in annotations.struck], ink)
    marked = [to_frame.box(box) for box in annotations.redacted]
    bars = black_bars(graphics, marked, ink)
    glyphs, redactions = redact(glyphs, bars)

    drawn = build_words(cut_into_atoms(set_big_signs(glyphs), graphics.bars))
    visible = find_visible(drawn, ink)
    hidden = drawn.words[~visible].tolist()
    redactions |= painted_out(drawn, visible, ink)
    words = each_in_reading_order(vertical.without_ruby(without_overprint(drawn.only(visible))))
    healthy, unhealthy = split_by_health(
        words, mismapped, page.trace.text_health, unnamed_glyphs(words, graphics.rules)
    )
    formulas = read_formulas(healthy, drawn, graphics.bars)
    page.words, page.formulas = with_underscores(formulas.words, graphics.dashes, ink), formulas.extents
    page.rules = [rule for rule in graphics.rules if not any(map(rule.touches, formulas.bars))]
    page.shapes, page.pictures = graphics.shapes + strokes, graphics.pictures

    write_redactions(page, bars, redactions)
    read_symbols(page, [(to_frame.box(box), ticked) for box, ticked in annotations.check_boxes], graphics.outlines, ink)
    # A link's address or a comment may repeat the text that is blacked out there.
    blacked = [*marked, *(word.box for word in page.words if REDACTED in word.text)] if bars or redactions else []
    links = [(to_frame.box(box), target) for box, target in read_links(source.pdf)]
    _attach_links(page.words + unhealthy, [link for link in links if not _overlaps(link[0], blacked)])
    comments = (Comment(each.text, to_frame.box(each.box)) for each in annotations.comments)
    page.comments = [comment for comment in comments if not _overlaps(comment.box, blacked)]

    page.trace.text_health.hidden = sum(len(word.text) for word in hidden)
    outlines = [area for area in graphics.outlines if any(shape.box.touches(area) for shape in page.shapes)]
    route(page, reading, unhealthy, hidden, outlines, ink)
    flag_unread_symbols(page, renamed)
    if page.page_type is PageType.SCANNED and not reading.crop:
        page.trace.marks = mark_map(ink.background, turn)
    page.problems += damage_reasons(source)


def _upright_glyphs(source: SourcePage, page: PageContent, rotate: int | None) -> tuple[int, Glyphs]:
    """The turn that sets the page's main text level, and its glyphs after that turn."""
    glyphs = read_glyphs(source, IDENTITY)
    vertical.gather_columns(glyphs)
    turn = -main_direction(glyphs) % 360 if rotate is None else rotate
    to_frame = Transform.turn(turn, page.width, page.height)
    if turn == 270 and glyphs.vertical.any():
        vertical.lay_columns_level(glyphs, to_frame)
    elif turn:
        glyphs = read_glyphs(source, to_frame)
    else:
        vertical.join_columns(glyphs)
    return turn, glyphs


def _check_characters(
    glyphs: Glyphs, fonts: FontFiles, learned: LearnedMap, ink: PageInk
) -> tuple[Glyphs, dict[str, str], set[str]]:
    """The glyphs with their true characters, the fault of each font that stays broken, and the fonts read by shape."""
    source, to_frame = ink.source, ink.to_frame
    source.fonts_in_use = {file.xref for files in fonts.values() for file in files if file.xref}
    conflicts = find_conflicts(fonts, source, to_frame)
    restore_capitals(glyphs, conflicts)
    extents = measure_glyphs(glyphs)
    mismapped = mismapped_fonts(extents, conflicts)
    glyphs, renamed = rename_symbols(glyphs, extents, mismapped, fonts, ink)
    correct_misnamed(glyphs, extents, {*mismapped, *renamed})
    if learned:  # No word may now pass on the strength of its main font, if it has a glyph of a broken one.
        doubt_fonts(glyphs, mismapped.keys() - renamed - apply_map(glyphs, learned, source, to_frame), ink)
    return glyphs, {font: fault for font, fault in mismapped.items() if not learned and font not in renamed}, renamed


def _overlaps(box: Box, areas: list[Box]) -> bool:
    """Whether the box overlaps an area by more than the boxes of neighbouring lines and words do."""
    return any(max(box.share_in(area), area.share_in(box)) > 0.3 for area in areas)


def _attach_links(words: list[Word], links: list[tuple[Box, str]]) -> None:
    if not links:
        return
    middles = np.array([word.box.y0 + word.box.y1 for word in words]) / 2
    order = middles.argsort()
    middles, words = middles[order].tolist(), [words[index] for index in order.tolist()]
    for box, target in links:
        for word in words[bisect_left(middles, box.y0) : bisect_right(middles, box.y1)]:
            if (overlap := box.x_overlap(word.box)) > 0 and overlap > 0.5 * min(box.width, word.box.width):
                word.link = target
