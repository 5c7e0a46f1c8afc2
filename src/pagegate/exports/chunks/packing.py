"""Fills chunks, section by section. Lists and tables stay whole if they fit, and fragments join a neighbour."""

import re
from collections.abc import Iterator

from pagegate.exports.chunks.budget import STRETCH, Size
from pagegate.exports.chunks.model import ChunkDraft, Passage, Piece
from pagegate.exports.chunks.pieces import Splitter
from pagegate.exports.context import list_items
from pagegate.schemas.document import HEADINGS, Element, ElementType

FRAGMENT = 50
"""Characters. A body that is shorter, and is no sentence, answers nothing by itself."""
SHORT = 0.35
"""The share of the usual size under which a chunk takes in more of its section, up to the limit."""
SENTENCE = re.compile(r"\S\s+\S.*[.!?]$|[。！？]$", re.DOTALL)

Entry = tuple[Element, list[Piece]]


def pack(splitter: Splitter) -> list[ChunkDraft]:
    drafts: list[ChunkDraft] = []
    open_headings: dict[str, Element] = {}
    for entries in _sections(splitter.split()):
        for element, _ in entries:
            if element.type in HEADINGS:
                open_headings[element.text] = element
        if filled := [entry for entry in entries if entry[1]]:
            section = filled[0][0].heading_path
            for draft in _fill(filled, section, splitter):
                draft.headings = [open_headings[text] for text in section if text in open_headings]
                drafts.append(draft)
    merged = _merge_fragments(drafts, splitter)
    return [draft for draft in merged if draft.section or any(passage.text for passage in draft.passages)]


def _sections(entries: list[Entry]) -> Iterator[list[Entry]]:
    """Runs of elements under one heading. A heading that needs no piece of its own opens its run."""
    run: list[Entry] = []
    path = None
    for element, pieces in entries:
        if path is not None and (element.heading_path != path if pieces else element.type in HEADINGS):
            yield run
            run, path = [], None
        run.append((element, pieces))
        path = element.heading_path if pieces else path
    yield run


def _fill(entries: list[Entry], section: list[str], splitter: Splitter) -> list[ChunkDraft]:
    budget = splitter.budget
    start = budget.size(splitter.headline(section), body=False)
    target = budget.target.plus(start) if budget.target != budget.limit else budget.limit
    drafts = [ChunkDraft(section, start)]

    def place(passages: list[Passage], room: Size) -> None:
        last = drafts[-1]
        is_short = last.size.minus(start).within(budget.target.share(SHORT))
        size = last.size_with(passages)
        if last.passages and not (size.within(room) or (is_short and size.within(budget.limit))):
            drafts.append(ChunkDraft(section, start))
        drafts[-1].add(passages)

    for group in _groups(entries):
        pieces = [piece for _, some in group for piece in some]
        whole = [passage for piece in pieces for passage in piece]
        room = budget.limit if any(_is_procedure(element) for element, _ in group) else target
        size = ChunkDraft(section, start).size_with(whole)
        if size.within(budget.limit) and size.within(room.share(STRETCH)):
            place(whole, target)
            continue
        if drafts[-1].passages and not drafts[-1].size.minus(start).within(budget.target.share(SHORT)):
            drafts.append(ChunkDraft(section, start))
        lead = pieces[0][-1] if _leads_in(group[0][0]) and len(group[0][1]) == 1 else None
        for piece in pieces:
            repeats = lead and ChunkDraft(section, start).size_with([lead, *piece]).within(target)
            place([lead, *piece] if lead and repeats else piece, room)
    if len(drafts) > 1:
        before, tail = drafts[-2], list(drafts[-1].passages)
        size = before.size_with(tail)
        if size.minus(before.size).within(budget.target.share(SHORT)) and size.within(budget.limit):
            before.add(tail)
            drafts.pop()
    return drafts


def _groups(entries: list[Entry]) -> Iterator[list[Entry]]:
    """What is kept whole if it fits: a list with the figures and notes in it, or a table, each with its lead-in."""
    elements = [element for element, _ in entries]
    start = 0
    while start < len(entries):
        end = start + 1 + (_leads_in(elements[start]) and start + 1 < len(entries))
        if elements[end - 1].type is ElementType.LIST_ITEM:
            end += sum(1 for _ in list_items(elements[index] for index in range(end, len(elements))))
        yield entries[start:end]
        start = end


def _leads_in(element: Element) -> bool:
    return element.type is ElementType.PARAGRAPH and element.text.rstrip().endswith((":", "："))


def _is_procedure(element: Element) -> bool:
    """A step, or a table whose first column counts rows of sentences."""
    if not element.table:
        return element.role == "step"
    first = [cell.text.split()[0].rstrip(".)") for cell in element.table.cells if not cell.col and cell.text.strip()]
    return {"1", "2", "3"} <= set(first[:5]) and element.table.columns <= 4 and element.table.rows <= 30


def _merge_fragments(drafts: list[ChunkDraft], splitter: Splitter) -> list[ChunkDraft]:
    """A fragment joins the first chunk of its own subsection, or else the chunk before it, under its own headings."""
    merged: list[ChunkDraft] = []
    for draft in drafts:
        last = merged[-1] if merged else None
        if last and _is_fragment(last) and draft.section[: len(last.section)] == last.section:
            size = draft.size_with(last.passages)
            is_heading = any(passage.element.type in HEADINGS for passage in last.passages)
            if size.within(splitter.budget.limit) and not is_heading and not _would_fall_under_warning(draft, last):
                draft.size, draft.passages = size, merged.pop().passages | draft.passages
        last = merged[-1] if merged else None
        if last and _is_fragment(draft) and not _would_fall_under_warning(last, draft):
            headings = [each for each in draft.headings if each.text not in last.section]
            passages = [*(Passage(h.text, splitter.budget.size(h.text), h) for h in headings), *draft.passages]
            room = splitter.budget.target if _is_fragment(last) else splitter.budget.limit
            if last.size_with(passages).within(room):
                last.add(passages)
                continue
        merged.append(draft)
    return merged


def _is_fragment(draft: ChunkDraft) -> bool:
    """Whether the chunk says too little to stand alone. A table or a picture under its own heading says enough."""
    passages = [passage for passage in draft.passages if passage.element.type not in HEADINGS]
    text = " ".join(passage.text for passage in passages).strip()
    stands_alone = any(
        each.cells or each.role != "body" or (each.element.figure and draft.section) for each in passages
    )
    return len(text) < FRAGMENT and not stands_alone and not SENTENCE.search(text)


def _would_fall_under_warning(host: ChunkDraft, fragment: ChunkDraft) -> bool:
    """Whether merging would put text of another section under the host's warning."""
    return host.section != fragment.section and any(passage.role == "warning" for passage in host.passages)
