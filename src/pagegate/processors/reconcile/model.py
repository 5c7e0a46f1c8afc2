"""An element in the making."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from pagegate.processors.layout.model import Style, style_of
from pagegate.schemas.document import ElementType, Relation, Table
from pagegate.schemas.page import Block, PageContent, Word


@dataclass(eq=False)
class Draft:
    """One block, and then the blocks that continue it."""

    element_id: str
    type: ElementType
    role: str | None
    parts: list[tuple[PageContent, Block]]
    text: str
    level: int | None = None
    table: Table | None = None
    relations: list[Relation] = field(default_factory=list)

    @property
    def page(self) -> PageContent:
        return self.parts[0][0]

    @property
    def block(self) -> Block:
        return self.parts[0][1]

    @property
    def lines(self) -> list[list[Word]]:
        return [line for _, block in self.parts for line in block.lines]

    @cached_property
    def style(self) -> Style:
        return style_of([word for line in self.block.lines for word in line])


def drafts_of(pages: list[PageContent], sha256: str) -> list[Draft]:
    drafts = []
    for page in pages:
        for index, block in enumerate(page.blocks):
            text = " ".join([word.text for line in block.lines for word in line])
            identity = hashlib.sha256(f"{sha256}\0{page.number}\0{index}\0{text}".encode(errors="replace"))
            drafts.append(Draft(identity.hexdigest()[:16], block.type, block.role, [(page, block)], text))
    return drafts
