"""Each element as pieces that fit a chunk, with the warnings, captions and footnotes that must travel with it."""

import re
from functools import cache

from pagegate.exports.binding import SEPARATOR, squeeze
from pagegate.exports.chunks.budget import STRETCH, Budget, Size
from pagegate.exports.chunks.contents import contents_of
from pagegate.exports.chunks.model import Passage, Piece
from pagegate.exports.chunks.tables import table_pieces
from pagegate.exports.context import attachments, generated_text
from pagegate.schemas.chunk import RegionRole
from pagegate.schemas.document import FURNITURE, HEADINGS, WITHHELD, Document, Element, ElementType

HEADLINE, CONTEXT = 0.25, 0.45
"""The shares of a chunk's tokens that its first line, and its warnings, captions and footnotes, may take."""
FOOTNOTE_MARK = re.compile(r"[*†‡§]+|[⁰¹²³⁴-⁹]+")


class Splitter:
    def __init__(self, document: Document, title: str, budget: Budget) -> None:
        self.budget = budget
        self._title = budget.abridge(title, budget.limit.tokens * HEADLINE / 2)
        self._attached = attachments(document)
        self._context: dict[tuple[str, str], Passage] = {}
        self._carried: set[str] = set()
        self._headings = cache(self._headings_shown)
        shown = [element for element in document.elements if text_of(element) or _has_picture(element)]
        contents = contents_of(shown)
        self._elements = [element for element in shown if element.element_id not in contents]
        self._left_out = {element.text for element in shown if element.element_id in contents}

    def headline(self, section: list[str]) -> str:
        """A chunk's first line: the title, then the headings, without the outer ones if there is no room for all."""
        return SEPARATOR.join(filter(None, [self._title, *self._headings(tuple(section))]))

    def split(self) -> list[tuple[Element, list[Piece]]]:
        """Each element with its pieces, in reading order. It has none if a headline or another piece holds it."""
        context = {
            other.element_id
            for each in self._attached.values()
            for other in (*each.warnings, *each.captions, *each.footnotes)
        }
        content = [element for element in self._elements if element.type not in HEADINGS]
        pieces = {each.element_id: self._pieces(each) for each in content if each.element_id not in context}
        for element in content:
            name = element.element_id
            if name in context and (name not in self._carried or self._attached[name].footnotes):
                pieces[name] = self._pieces(element)
        sections = {tuple(element.heading_path) for element in content if element.element_id in pieces}
        named = {heading for section in sections for heading in self._headings(section)}
        for element in self._elements:
            text = squeeze(element.text)
            if element.type in HEADINGS and text not in named and not (sections and self._is_in_title(text)):
                pieces[element.element_id] = self._pieces(element)
        return [(element, pieces.get(element.element_id, [])) for element in self._elements]

    def _is_in_title(self, heading: str) -> bool:
        return f", {heading}, " in f", {self._title}, "

    def _headings_shown(self, section: tuple[str, ...]) -> list[str]:
        room = self.budget.limit.tokens * HEADLINE - self.budget.size(self._title).tokens
        shown: list[str] = []
        for heading in reversed(section):
            if heading in self._left_out or self._is_in_title(squeeze(heading)):
                continue
            room -= self.budget.count(SEPARATOR + (text := squeeze(heading)))
            if room < 0:
                break
            shown.insert(0, text)
        return shown

    def _pieces(self, element: Element) -> list[Piece]:
        budget, context = self.budget, self._context_of(element)
        room = budget.limit.minus(budget.size(self.headline(element.heading_path), body=False))
        room = room.minus(Size(sum(passage.size.tokens for passage in context)))
        pieces = list(table_pieces(element, element.table, budget, room)) if element.table else []
        if not pieces:
            text = text_of(element)
            size = budget.size(text)
            # A long paragraph is cut to the usual size, and not to the limit.
            usual = Size(min(room.tokens, budget.target.tokens), room.characters)
            texts = [text] if size.within(room) and size.within(usual.share(STRETCH)) else budget.cut(text, usual)
            pieces = [[Passage(each, size if each is text else budget.size(each), element)] for each in texts]
        whole = [[*(each for each in context if _belongs_with(each, piece, element)), *piece] for piece in pieces]
        carried = {each for piece in whole for each in piece if each.role != "body"}
        self._carried |= {each.element.element_id for each in carried if each.text == text_of(each.element)}
        return whole

    def _context_of(self, element: Element) -> list[Passage]:
        """A warning or a caption that is too long is abridged here, and a footnote left out. Both then stand alone."""
        attached, room = self._attached[element.element_id], self.budget.limit.tokens * CONTEXT
        kinds: dict[RegionRole, list[Element]]
        kinds = {"warning": attached.warnings, "caption": attached.captions, "footnote": attached.footnotes}
        context = []
        for role, others in kinds.items():
            for index, other in enumerate(others):
                if other is element:
                    continue
                passage = self._shared(other, role, text_of(other))
                if passage.size.tokens > room:
                    if role == "footnote" or room < 8:
                        continue
                    share = max(8, room / (len(others) - index))
                    passage = self._shared(other, role, self.budget.abridge(passage.text, share))
                context.append(passage)
                room -= passage.size.tokens
        return context

    def _shared(self, element: Element, role: RegionRole, text: str) -> Passage:
        key = element.element_id, text
        if key not in self._context:
            self._context[key] = Passage(text, self.budget.size(text, body=False), element, role)
        return self._context[key]


def text_of(element: Element) -> str:
    """An element's text in a chunk, with any generated description. Empty if it is not searchable."""
    if generated := generated_text(element):
        return f"{element.text}\n{generated}" if element.searchable else generated
    if not element.searchable or not element.text.strip():
        return ""
    if element.type is ElementType.WARNING and element.text == WITHHELD:
        return f"WARNING {WITHHELD}"
    return element.text


def _has_picture(element: Element) -> bool:
    return bool(element.figure and element.figure.crop) and element.type not in FURNITURE


def _belongs_with(context: Passage, piece: Piece, element: Element) -> bool:
    """A footnote goes only with the rows or sentences that bear its mark, if any do."""
    mark = FOOTNOTE_MARK.match(context.text) if context.role == "footnote" else None
    return not mark or any(mark[0] in passage.text for passage in piece) or mark[0] not in element.text
