"""How a block gets its type. Each source of evidence makes a proposal, and `resolve` chooses among them.

No source sets a type itself, so none can overwrite another's finding, and the proposals that lost are kept for
`pagegate explain`. Layout's sources see one page. Reconcile's see the whole document, and add to the same list.
"""

from collections.abc import Sequence

from pagegate.schemas.document import ElementType, Proposal

LIKELY = 0.5
"""A proposal that is less confident than this is recorded, and decides nothing."""
PLAIN_TEXT = 0.9
"""The confidence of a paragraph that no source took for anything else."""


def resolve(proposals: Sequence[Proposal]) -> tuple[ElementType, str | None, float]:
    """The type, role and confidence of the most confident proposal. Of two that are equal, the later one wins."""
    best = max(reversed(proposals), key=lambda proposal: proposal.confidence, default=None)
    if best is None:
        return ElementType.PARAGRAPH, None, PLAIN_TEXT
    if best.confidence < LIKELY:
        return ElementType.PARAGRAPH, None, min(PLAIN_TEXT, round(1 - best.confidence, 2))
    return best.type, best.role, best.confidence


def ranked(proposals: Sequence[Proposal]) -> list[Proposal]:
    """In the order in which `resolve` prefers them."""
    return sorted(proposals, key=lambda proposal: proposal.confidence)[::-1]


class Classified:
    """Something whose type, role and confidence follow from its proposals."""

    type: ElementType
    role: str | None
    confidence: float
    proposals: list[Proposal]

    def propose(self, source: str, type: ElementType, confidence: float, reason: str, role: str | None = None) -> None:
        confidence = round(float(confidence), 2)
        self.proposals.append(Proposal(source=source, type=type, confidence=confidence, reason=reason, role=role))
        self.type, self.role, self.confidence = resolve(self.proposals)
