"""Infers the block types that a file does not mark up: warnings, captions, typed lists, code and headings."""

from collections import Counter
from itertools import groupby, pairwise

from pagegate.processors import labels
from pagegate.processors.formats.blocks import Block, Typography
from pagegate.schemas.document import ElementType

LONGEST_HEADING = 120
"""Characters, for a heading that has no heading style."""
LONGEST_NOTICE = 2000
"""Characters. A frame with more holds a section, even if that opens with a signal word."""
LARGER = 1.14
"""How much larger than the body's type a heading's is."""
MAX_DEPTH = 6
TEXT = (ElementType.PARAGRAPH, ElementType.LIST_ITEM, ElementType.HEADING)
FLOATS = (ElementType.FIGURE, ElementType.TABLE)


def signal_role(block: Block) -> str | None:
    """Returns the role of a signal word, such as WARNING, that labels the block. One inside a sentence gives None."""
    match = labels.SIGNAL.match(block.text) if block.type in TEXT and block.role in (None, "field") else None
    if not match:
        return None
    role = labels.role_of_signal(match)
    rest = block.text[match.end() :]
    capitals = match[role].isupper() and not labels.is_capitals(rest)
    bold = block.typography.bold_start and not block.typography.bold and not rest.lstrip()[:1].islower()
    alone = rest[:1] in ("", "\n")
    return role if alone or (block.type is not ElementType.HEADING and (match["stop"] or capitals or bold)) else None


def as_notice(blocks: list[Block], role: str | None = None) -> Block | None:
    """Merges blocks into one warning or note if they start with a signal word or `role` is given. Else returns None."""
    role = signal_role(blocks[0]) or role
    text = "\n".join(block.text for block in blocks)
    if role is None or _is_bare_signal(text) or (len(blocks) > 1 and len(text) > LONGEST_NOTICE):
        return None
    kind = ElementType.CALLOUT if role == "note" else ElementType.WARNING
    notice = blocks[0]  # Changed in place, since footnotes refer to it.
    notice.extend(blocks[1:])
    notice.type, notice.role, notice.level = kind, role, None
    return notice


def _is_bare_signal(text: str) -> bool:
    match = labels.SIGNAL.match(text)
    return bool(match and not text[match.end() :].strip("!: \n"))


def infer_roles(blocks: list[Block]) -> list[Block]:
    blocks = _join_code(_gather_notices(blocks))
    for index, block in enumerate(blocks):
        beside = any(each.type in FLOATS for each in blocks[max(0, index - 1) : index + 2])
        if _is_plain(block) and beside and labels.is_caption(block.text):
            block.type = ElementType.CAPTION
        if block.type is ElementType.CAPTION and not block.role and (label := labels.CAPTION.match(block.text)):
            block.role = "table" if label["table"] else "figure"
    _headings_by_typography(blocks)
    for block in blocks:
        if _is_plain(block) and not labels.INITIAL.match(block.text):
            if labels.COUNTER.match(block.text) or labels.STEP.match(block.text):
                block.type, block.role, block.level = ElementType.LIST_ITEM, "step", 1
            elif labels.BULLET.match(block.text):
                block.type, block.role, block.level = ElementType.LIST_ITEM, "bullet", 1
    return blocks


def _is_plain(block: Block) -> bool:
    return block.type is ElementType.PARAGRAPH and block.role is None


def _gather_notices(blocks: list[Block]) -> list[Block]:
    """Turns labelled blocks into notices. A signal word on its own line is merged with the next paragraph."""
    taken = set()
    for index, block in enumerate(blocks):
        if block not in taken and signal_role(block) and not as_notice([block]):
            following = [each for each in blocks[index + 1 : index + 2] if _is_plain(each) or each.role == "bullet"]
            if following and not signal_role(following[0]) and as_notice([block, *following]):
                taken.add(following[0])
    return [block for block in blocks if block not in taken]


def _join_code(blocks: list[Block]) -> list[Block]:
    """Merges consecutive lines of code, which a word processor stores as separate paragraphs."""
    joined: list[Block] = []
    for is_listing, run in groupby(blocks, lambda block: block.role == "line_of_code"):
        lines = list(run)
        if is_listing:
            lines[0].text, lines[0].role = "\n".join(line.text for line in lines).strip("\n"), None
        joined += [line for line in lines[:1] if line.text] if is_listing else lines
    return joined


def _headings_by_typography(blocks: list[Block]) -> None:
    """Marks unstyled headings and gives them levels.

    In a file that uses heading styles, only larger type counts. In other files bold type and "Chapter 3" count too.
    """
    sizes: Counter[float] = Counter()
    bold = 0
    for block in blocks:
        if block.type in (ElementType.PARAGRAPH, ElementType.LIST_ITEM):
            sizes[block.typography.size] += len(block.text)
            bold += len(block.text) * block.typography.bold
    if not sizes:
        return
    body = Typography(size=max(sizes, key=sizes.__getitem__), bold=bold > sizes.total() / 2)
    styled = sum(block.type is ElementType.HEADING for block in blocks) > 1
    found = [
        block
        for block, following in pairwise(blocks)
        if _could_be_heading(block) and _stands_out(block, following, body, styled)
    ]
    for block in found:
        block.type, block.role = ElementType.HEADING, None
    opening = next(block for block in blocks if block.text or block.grid)
    if len(found) > 1 and found[0] is opening and all(_rank(opening)[0] < _rank(each)[0] for each in found[1:]):
        opening.type, opening.level = ElementType.TITLE, 1
        del found[0]
    ranks = sorted({_rank(block) for block in found})
    levels = {block: ranks.index(_rank(block)) + 1 for block in found}
    above = 0
    for block in blocks:
        if block in levels:
            block.level = min(above + (1 if styled else levels[block]), MAX_DEPTH)
        elif block.type is ElementType.HEADING:
            above = block.level or 1


def _could_be_heading(block: Block) -> bool:
    place, text = block.locator, block.text
    numbered = block.role == "step" and block.type is ElementType.LIST_ITEM
    if not (_is_plain(block) or numbered) or place.story or place.slide or place.range or place.picture:
        return False
    return (
        len(text) <= LONGEST_HEADING
        and text.count("\n") < 2
        and any(map(str.isalpha, text))
        and text[-1] not in ".,;。"
    )


def _stands_out(block: Block, following: Block, body: Typography, styled: bool) -> bool:
    if body.size and block.typography.size >= LARGER * body.size:
        return True
    if styled or block.typography.size < body.size or labels.is_caption(block.text):
        return False
    if block.typography.bold and not body.bold:
        return not following.typography.bold or _rank(following) > _rank(block)
    introduces = len(following.text) > len(block.text) or following.grid is not None
    named = labels.division_rank(block.text) is not None and len(block.text) < LONGEST_HEADING / 2
    plain = following.grid is not None or (_is_plain(following) and not labels.marker(following.text))
    named |= (
        _is_plain(block)
        and plain
        and len(block.text) < LONGEST_HEADING / 3
        and bool(labels.SECTION_NUMBER.match(block.text))
    )
    return introduces and (named or (labels.is_capitals(block.text) and not labels.is_capitals(following.text)))


def _rank(block: Block) -> tuple[float, int]:
    """Returns a sort key that puts higher headings first: by font size, then by the depth of the numbering."""
    depth = labels.division_rank(block.text)
    if depth is None:
        match = labels.SECTION_NUMBER.match(block.text)
        depth = (match[1] or match[2] or "").count(".") + 1 if match else 1
    return -block.typography.size, depth
