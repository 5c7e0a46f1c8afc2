"""Drafts into the elements of the canonical document."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from pagegate.processors.inlines import inlines_of
from pagegate.processors.layout.equations import makes_sense
from pagegate.processors.layout.order import OVERLAPPING, UNSURE
from pagegate.processors.proposals import ranked
from pagegate.processors.reconcile.model import Draft
from pagegate.processors.tables.elements import respell_cells, table_lines, table_text
from pagegate.processors.text import Vocabulary, code_text, join_lines, line_text
from pagegate.schemas.document import (
    ANNOTATION,
    FURNITURE,
    STRUCK,
    VISION,
    Confidence,
    Element,
    ElementType,
    Explanation,
    Figure,
    Part,
    TextSpan,
)
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Word

LEADER = re.compile(r"\s*(?:[.·…]\s?){5,}\s*")
RUNNING_TEXT = frozenset(
    {ElementType.PARAGRAPH, ElementType.LIST_ITEM, ElementType.WARNING, ElementType.CALLOUT, ElementType.FOOTNOTE}
)
"""Elsewhere, as in a heading or a formula, bold and italic are the style of the block and no emphasis."""


def final_text(draft: Draft, vocabulary: Vocabulary) -> str:
    if draft.table:
        respell_cells(draft.table, [block for _, block in draft.parts], vocabulary)
        return table_text(draft.table)
    if draft.type is ElementType.FIGURE:
        return "\n".join(map(line_text, draft.lines) if draft.block.labels is None else draft.block.labels)
    if draft.type is ElementType.CODE:
        return "\n".join(code_text(block.lines, block.box.x0) for _, block in draft.parts)
    lines, known = draft.lines, {} if draft.type is ElementType.EQUATION else vocabulary
    paragraphs = (lines[start:end] for start, end in pairwise([0, *draft.block.breaks, len(lines)]))
    return "\n".join(LEADER.sub(" … ", join_lines(paragraph, known)) for paragraph in paragraphs)


def build_elements(drafts: list[Draft]) -> Iterator[Element]:
    """Converts the drafts to elements, and empties the list as it goes, so that memory never holds both."""
    captions: dict[str, str] = {}
    for draft in drafts:
        for relation in draft.relations:
            if relation.type == "caption_of" and draft.role != "source":
                captions.setdefault(relation.target, draft.text)
    paths: dict[str, list[str]] = {}
    footnotes: list[Element] = []
    path: list[tuple[int, str]] = []
    aside: list[str] = []
    drafts.reverse()
    for order in range(len(drafts)):
        draft = drafts.pop()
        heads_aside = draft.type is ElementType.HEADING and draft.role == "sidebar"
        depth = {ElementType.TITLE: 0, ElementType.HEADING: draft.level}.get(draft.type)
        if depth is not None or draft.type is ElementType.PARAGRAPH:
            aside = []
        if depth is not None and not heads_aside:
            path = [entry for entry in path if entry[0] < depth]
        yield (element := _element(draft, order, [text for _, text in path] + aside, captions.get(draft.element_id)))
        paths[element.element_id] = element.heading_path
        footnotes += [element] * (element.type is ElementType.FOOTNOTE)
        if heads_aside:
            aside = [draft.text]
        elif depth is not None:
            path.append((depth, draft.text))
    for element in footnotes:  # A footnote belongs to the section that calls it, not to the last one on its page.
        for relation in element.relations:
            if relation.type == "footnote_of":
                element.heading_path = list(paths[relation.target])


def spans_of(lines: Iterable[list[Word]], page: PageContent) -> Iterator[TextSpan]:
    for line in lines:
        for words in _runs(line):
            lengths = [len(word.text) for word in words]
            main = words[lengths.index(max(lengths))]
            source, scores = main.source, [word.confidence for word in words if word.confidence is not None]
            yield TextSpan(
                source=source,
                text=line_text(words),
                page=page.number,
                bbox=page.locate(Box.around([word.box for word in words])),
                confidence=min(scores) if scores else None,
                engine=main.font if source == "ocr" else None,
                font=main.font if source == "native" else None,
                size=main.size,
            )


def _runs(line: list[Word]) -> list[list[Word]]:
    """A line's words by source. What a vision model read is a run of its own, so that it keeps the model's name."""
    if line and not [word for word in line if word.source != "native"]:
        return [line]
    return [list(run) for _, run in groupby(line, lambda word: (word.source, word.font.startswith(VISION)))]


def _has_content(draft: Draft) -> bool:
    """Whether it has a letter or a digit, or is code such as "--" or "}". A typed rule is neither."""
    is_rule = len(draft.text) > 3 and len(set(draft.text)) == 1
    return any(map(str.isalnum, draft.text)) or (draft.type is ElementType.CODE and not is_rule)


def _element(draft: Draft, order: int, path: list[str], caption: str | None) -> Element:
    parts = [Part(page=page.number, bbox=page.locate(block.box)) for page, block in draft.parts]
    spans = [
        span
        for page, block in draft.parts
        for span in spans_of(table_lines(block) if block.grid else block.lines, page)
    ]
    figure = None
    if draft.type in (ElementType.FIGURE, ElementType.EQUATION):
        labels = draft.text.splitlines() if draft.type is ElementType.FIGURE else []
        figure = Figure(crop=draft.block.crop, caption=caption, labels=labels)
    furniture = draft.type in FURNITURE
    is_live = not furniture and draft.role not in (STRUCK, ANNOTATION)
    tangled = any(block.place and block.place.endswith(OVERLAPPING) for _, block in draft.parts)
    return Element(
        element_id=draft.element_id,
        type=draft.type,
        role=draft.role,
        order=order,
        text=draft.text,
        searchable=is_live and _has_content(draft) and makes_sense(draft.text, draft.role),
        page=draft.page.number,
        level=draft.level,
        heading_path=[] if furniture else path,
        bbox=parts[0].bbox,
        parts=parts,
        text_spans=spans,
        inlines=[] if draft.table else inlines_of(draft.text, draft.lines, emphasis=draft.type in RUNNING_TEXT),
        relations=draft.relations,
        confidence=Confidence(
            layout=min(draft.confidence, UNSURE) if tangled else draft.confidence,
            text=min((span.confidence for span in spans if span.confidence is not None), default=None),
        ),
        table=draft.table,
        figure=figure,
        explanation=Explanation(proposals=ranked(draft.proposals), level=draft.level_reason, place=draft.block.place),
    )
