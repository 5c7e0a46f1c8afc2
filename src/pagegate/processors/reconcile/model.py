"""The draft of an element, on which reconcile's steps work."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from pagegate.processors.lines import Style, style_of
from pagegate.processors.proposals import PLAIN_TEXT, Classified
from pagegate.schemas.document import ElementType, Proposal, Relation, Table
from pagegate.schemas.page import Block, PageContent, Word


@dataclass(eq=False)
class Draft(Classified):
    """One block, and then the blocks that continue it."""

    element_id: str
    type: ElementType
    role: str | None
    parts: list[tuple[PageContent, Block]]
    text: str
    level: int | None = None
    level_reason: str | None = None
    table: Table | None = None
    relations: list[Relation] = field(default_factory=list)
    confidence: float = PLAIN_TEXT
    proposals: list[Proposal] = field(default_factory=list)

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

    def absorb(self, following: "Draft") -> None:
        """Takes in the next block, with which it makes one heading. The longer of the two gives the style."""
        if len(following.text) > len(self.text) or following.style.larger(self.style):
            self.style = following.style
        self.parts += following.parts
        self.text = f"{self.text} {following.text}"


def drafts_of(pages: list[PageContent], sha256: str) -> list[Draft]:
    drafts = []
    for page in pages:
        for index, block in enumerate(page.blocks):
            text = " ".join([word.text for line in block.lines for word in line])
            identity = hashlib.sha256(f"{sha256}\0{page.number}\0{index}\0{text}".encode(errors="replace"))
            draft = Draft(identity.hexdigest()[:16], block.type, block.role, [(page, block)], text)
            draft.proposals, draft.confidence = list(block.proposals), block.confidence or PLAIN_TEXT
            if not draft.proposals and (block.role or block.type is not ElementType.PARAGRAPH):
                # A replay reads pages that were stored before blocks kept their proposals.
                draft.propose("layout", block.type, draft.confidence, "the stored page says so", block.role)
            drafts.append(draft)
    return drafts
