"""Sets struck text and comments apart from a page's live text, and puts each check box before its label."""

import hashlib
from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from pagegate.processors import labels
from pagegate.processors.reconcile.model import Draft
from pagegate.processors.text import join_lines
from pagegate.schemas.document import ANNOTATION, STRUCK, BBox, ElementType, Relation
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Block, PageContent, Word

TOUCHING = 0.1
"""In font sizes. Closer than this, two pieces of text are one word."""
BOXES = frozenset("☐☑☒")


class Aside(NamedTuple):
    """A block of struck text or a comment, which is kept outside the document's text."""

    page: PageContent
    block: Block
    host: Block | None
    """The live block that it was taken from or is about."""
    after: Block | None
    """The live block that it follows in reading order."""
    text: str = ""


def take_asides(page: PageContent, last: Block | None) -> list[Aside]:
    """Takes struck words out of their blocks, and out of the page any block that has no others.

    `last` is the last block of the pages before.
    """
    asides: list[Aside] = []
    live = []
    for block in page.blocks:
        struck = _take_struck(block)
        is_live = not struck or bool(block.grid or block.crop or any(block.lines))
        if is_live:
            live.append(last := block)
        for lines in struck:
            box = Box.around(word.box for line in lines for word in line)
            own = Block(ElementType.PARAGRAPH, box, lines, STRUCK)
            asides.append(Aside(page, own, block if is_live else None, last, join_lines(lines)))
    page.blocks = live
    if page.trace.critical_tokens:
        _drop_struck_tokens(page, [each.block for each in asides])
    for comment in page.comments:
        host = min(live, key=lambda block: _distance(block.box, comment.box), default=None)
        own = Block(ElementType.CALLOUT, comment.box, [], ANNOTATION)
        asides.append(Aside(page, own, host, host or last, comment.text))
    return asides


def with_asides(drafts: list[Draft], asides: list[Aside], sha256: str) -> list[Draft]:
    """The drafts, with one for each aside in its place."""
    if not asides:
        return drafts
    owners = {id(block): draft for draft in drafts for _, block in draft.parts}
    last_on = {draft.page.number: draft for draft in drafts}
    following: dict[Draft | None, list[Draft]] = defaultdict(list)
    for index, (page, block, host, after, text) in enumerate(asides):
        identity = hashlib.sha256(f"{sha256}\0{page.number}\0aside {index}\0{text}".encode(errors="replace"))
        draft = Draft(identity.hexdigest()[:16], block.type, block.role, [(page, block)], text)
        if owner := owners.get(id(host)):
            draft.relations.append(Relation(type="applies_to", target=owner.element_id))
        place = owners.get(id(after))
        if after and (not place or place.page is not page):  # Elements stay in the order of their first pages.
            place = last_on.get(max((number for number in last_on if number < page.number), default=0))
        following[place].append(draft)
    return following[None] + [each for draft in drafts for each in (draft, *following.get(draft, ()))]


def put_boxes_first(page: PageContent) -> None:
    """Turns "Yes ☐ No ☑" into "☐ Yes ☑ No", since a box is read as belonging to the words after it."""
    for block in page.blocks:
        for lines in _line_lists(block):
            for line in lines:
                if len(line) > 1 and line[-1].text in BOXES and line[0].text not in BOXES:
                    line[:] = _with_boxes_first(line, alone=line is lines[-1])


def _with_boxes_first(line: list[Word], *, alone: bool) -> list[Word]:
    ends = [index for index, word in enumerate(line) if word.text in BOXES]
    if (len(ends) == 1 and not alone) or any(line[index - 1].text in BOXES for index in ends):
        return line
    question = [index + 1 for index, word in enumerate(line[: ends[0] - 1]) if word.text[-1] in "?:"]
    start = question[-1] if question else max(0, ends[0] - (ends[1] - ends[0] - 1)) if len(ends) > 1 else 0
    start += start == 0 and ends[0] > 1 and labels.is_marker(line[0].text)
    words = line[:start]
    for end in ends:
        words += [line[end], *line[start:end]]
        start = end + 1
    return words


def _drop_struck_tokens(page: PageContent, struck: list[Block]) -> None:
    """Drops the critical tokens in struck text, so that a doubt about one does not withhold the text around it."""
    places = [_shown(page.locate(Box.around(word.box for word in line))) for block in struck for line in block.lines]
    tokens = page.trace.critical_tokens
    tokens[:] = [token for token in tokens if not any(_shown(token.bbox).share_in(each) > 0.7 for each in places)]


def _shown(bbox: BBox) -> Box:
    x, y, width, height = bbox.normalized
    return Box(x, y, x + width, y + height)


def _line_lists(block: Block) -> list[list[list[Word]]]:
    return [block.lines, *(cell.lines for cell in block.grid.cells)] if block.grid else [block.lines]


def _take_struck(block: Block) -> list[list[list[Word]]]:
    """The block's struck passages, each as its lines."""
    passages: list[list[list[Word]]] = []
    for lines in _line_lists(block):
        if not [word for line in lines for word in line if word.struck]:
            continue
        live = [word for line in lines for word in line if not word.struck]
        if not block.grid and len(live) == 1 and live[0] is lines[0][0] and labels.is_marker(live[0].text):
            live[0].struck = True  # A deleted item's number is not struck with it.
        runs_on = False
        for line in lines:
            for struck, run in groupby(line, lambda word: word.struck):
                if struck and runs_on:
                    passages[-1].append(list(run))
                elif struck:
                    passages.append([list(run)])
                runs_on = struck
        kept = [_closed_up(line) for line in lines]
        if lines is block.lines:
            block.breaks = sorted({sum(map(bool, kept[:index])) for index in block.breaks if any(kept[index:])} - {0})
        lines[:] = filter(None, kept)
    return passages


def _closed_up(line: list[Word]) -> list[Word]:
    """The live words. A word that lost letters in its middle is whole again, and punctuation rejoins its word."""
    words: list[Word] = []
    for index, word in enumerate(line):
        if word.struck:
            continue
        if words and line[index - 1].struck and _touch(line[index - 1], word):
            first = next(place for place in range(index - 1, -1, -1) if not line[place].struck)
            within_word = index - first == 2 and _touch(line[first], line[first + 1])
            if within_word or word.text[0] in ".,;:!?)]":
                before = words.pop()
                word = replace(before, text=before.text + word.text, box=Box.around((before.box, word.box)))
        words.append(word)
    return words


def _touch(left: Word, right: Word) -> bool:
    return abs(right.box.x0 - left.box.x1) < TOUCHING * right.size


def _distance(block: Box, comment: Box) -> float:
    """The distance from a comment to a block. Height counts most, since a margin note is about the text beside it."""
    return max(0.0, -block.x_overlap(comment)) / 10 + max(0.0, -block.y_overlap(comment))
