"""An element's explanation as lines for a person to read."""

from textwrap import shorten

from pagegate.schemas.document import Document, Element, ElementType, Proposal

EXCERPT = 100
"""Characters."""


def select(document: Document, identifier: str | None, page: int | None, text: str | None) -> list[Element]:
    """The elements that meet every condition that is given. A cell's ID selects its table."""

    def matches(element: Element) -> bool:
        identifiers = {element.element_id, *(cell.cell_id for cell in (element.table.cells if element.table else ()))}
        return (
            (not identifier or identifier in identifiers)
            and (not page or page in {element.page, *(part.page for part in element.parts)})
            and (not text or _plain(text) in _plain(element.text))
        )

    return list(filter(matches, document.elements))


def explanation_lines(element: Element) -> list[str]:
    where = f"page {element.page}, " * bool(element.page)
    excerpt = shorten(element.text[: 4 * EXCERPT], EXCERPT, placeholder=" …") if element.text else "(no text)"
    lines = [f"{element.element_id}  {where}element {element.order}: {excerpt}"]
    confidence = "" if element.confidence.layout is None else f", confidence {element.confidence.layout:.2f}"
    lines.append(f"  type   {_kind(element.type, element.role)}{confidence}")
    if (explanation := element.explanation) is None:
        declared = "The file itself declares its type and place."
        return [*lines, f"  {declared if element.locator else 'No reasons were recorded. Parse the file again.'}"]
    chosen = next((each for each in explanation.proposals[:1] if each.type is element.type), None)
    if chosen is None:
        plain = element.type is ElementType.PARAGRAPH
        lines.append(f"    {'no source is sure that it is anything else' if plain else 'a reviewer set it'}")
    lines += [_proposal_line(each, each is chosen) for each in explanation.proposals]
    if element.level and explanation.level:
        lines.append(f"  level  {element.level}: {explanation.level}")
    if element.heading_path:
        lines.append(f"  under  {' > '.join(element.heading_path)}")
    if explanation.place:
        more = len(element.parts) - 1
        lines.append(
            f"  place  {explanation.place}" + f", continued in {more} more block{'s' * (more > 1)}" * (more > 0)
        )
    return lines


def _proposal_line(proposal: Proposal, chosen: bool) -> str:
    outcome, kind = "chosen" if chosen else "lost", _kind(proposal.type, proposal.role)
    return f"    {outcome:6} {proposal.confidence:.2f} {kind}, by {proposal.source}: {proposal.reason}"


def _kind(type: ElementType, role: str | None) -> str:
    return f"{type} ({role})" if role else str(type)


def _plain(text: str) -> str:
    return " ".join(text.split()).casefold()
