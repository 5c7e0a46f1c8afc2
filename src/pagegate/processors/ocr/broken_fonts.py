"""Reads a page's own glyphs again, once OCR has shown what those of its broken fonts are."""

from pagegate.processors.extract import read_native
from pagegate.processors.extract.font_files import prepare_fonts
from pagegate.processors.extract.learned_maps import learn_map
from pagegate.processors.ocr.text.pieces import SURE
from pagegate.processors.source import SourcePage
from pagegate.schemas.options import Reading
from pagegate.schemas.page import PageContent, Word


class BrokenFonts:
    """The fonts in which no word is trusted. Make it before drawing the page, which then has extract's fonts."""

    def __init__(self, page: PageContent, source: SourcePage) -> None:
        self._page, self._source = page, source
        self._names = {word.font for word in page.candidates} - {word.font for word in page.words}
        if self._names:
            prepare_fonts(source)

    def reread(self, read: list[Word], asked: Reading) -> None:
        """Trusts each word whose glyphs are all known from what OCR has `read`. The others stay candidates."""
        page, sure = self._page, [word for word in read if (word.confidence or 0) >= SURE]
        if not (self._names and sure):
            return
        if not (learned := learn_map(self._source, page.to_display.inverse(), self._names, sure)):
            return
        read_native(again := PageContent(page.number), self._source, asked, learned)
        if again.to_display == page.to_display:
            page.words, page.candidates, page.formulas = again.words, again.candidates, again.formulas
            page.trace.critical_tokens = again.trace.critical_tokens
            solved = sorted({glyph.font for glyph in learned})
            page.trace.text_health.faults += [f"{font}: its map was learned from OCR" for font in solved]
