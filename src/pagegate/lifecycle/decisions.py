"""Records approvals and corrections, and applies them again to later readings of the same bytes.

A decision stores the position and old text of each correction, and a digest of each approved page. If a later reading
differs there, the decision is outdated and a person must look again.
"""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from pagegate.lifecycle.documents import Documents
from pagegate.lifecycle.step import RequestRefusedError
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.catalog import Anchor, Decision, Overruled, Record, Review
from pagegate.schemas.document import WITHHELD, Approval, Correction, Document, Element
from pagegate.schemas.events import ActionRef, OperatorAction
from pagegate.schemas.geometry import Box
from pagegate.schemas.reasons import Reason, ReasonCode

ABOUT_METADATA = {
    ReasonCode.MISSING_OWNER,
    ReasonCode.MISSING_ACCESS,
    ReasonCode.OUTSIDE_VALIDITY,
    ReasonCode.UNKNOWN_CLASS,
}
"""An approval of these holds however the text is read."""
SAME_PLACE = 0.5
"""The share of the smaller of two boxes that must lie in the other."""
PUNCTUATION = ".,;:!?()[]\"'"


@dataclass
class CarriedDecisions:
    decisions: list[Decision] = field(default_factory=list)
    """The decisions, less the corrections that no longer apply."""
    outdated: list[Reason] = field(default_factory=list)
    approved_by: str | None = None
    """Set if the document is accepted only because of an earlier approval."""


def make(document: Document, action: OperatorAction, ref: ActionRef) -> Decision:
    """Applies an approval or a settling to the document. Raises `RequestRefusedError` if it cannot be applied."""
    from pagegate.processors.gate.approval import approve

    anchors, overruled = _anchors(document, action.corrections), document.reasons * (document.status != "accepted")
    if refusal := approve(document, action):
        raise RequestRefusedError(refusal)
    return Decision(
        action=ref,
        note=action.note,
        corrections=action.corrections,
        anchors=anchors,
        overruled=_overruled(document, overruled),
    )


def adopt_approval(record: Record, documents: Documents) -> None:
    """Migrates a format 1 approval, which was kept only in the published document, to a decision in the record."""
    entry = record.published
    if entry is None or entry.approved_by is None or entry.version in record.reviews:
        return
    with suppress(BlobMissingError):
        document = documents.load(entry.canonical)
        if approval := document.approval:
            anchors = _anchors(document, approval.corrections)
            for correction in reversed(approval.corrections):
                if correction.target in anchors:
                    anchors[correction.target].text = correction.original or ""
            decision = Decision(
                action=ActionRef(action_id=entry.arrival_id, action="approve", actor=approval.actor, at=approval.at),
                note=approval.note,
                corrections=approval.corrections,
                anchors=anchors,
                overruled=_overruled(document, document.reasons),
            )
            record.reviews[entry.version] = Review(decisions=[decision])


def decisions_on(record: Record, version: str, documents: Documents) -> list[Decision]:
    adopt_approval(record := record.model_copy(deep=True), documents)
    return record.reviews.get(version, Review()).decisions


def carry_over(document: Document, decisions: list[Decision]) -> CarriedDecisions:
    """Applies earlier decisions, in order, to another reading of the same bytes.

    A quarantined document is accepted only if each of its reasons was approved on the same text.
    """
    from pagegate.processors.gate.corrections import apply_corrections
    from pagegate.processors.gate.withholding import mark_unread_pages

    carried, approved = CarriedDecisions(), set[tuple[ReasonCode, int | None]]()
    raised = {(reason.code, reason.page) for reason in document.reasons}
    for decision in decisions:
        relocated = list(_relocated(document, decision))
        made = [each for _, now in relocated for each in now or ()]
        if apply_corrections(document, made):
            relocated, made = [(correction, None) for correction, _ in relocated], []
        lost = [decision.anchors.get(correction.target) for correction, now in relocated if now is None]
        carried.outdated += [_outdated(decision, anchor) for anchor in lost]
        kept = [correction for correction, now in relocated if now is not None]
        carried.decisions.append(decision.model_copy(update={"corrections": kept}))
        if decision.overruled:
            present = _overruled(document, [*document.reasons, *document.withheld])
            approved |= {(each.code, each.page) for each in decision.overruled if each in present}
            seen = [part for part in document.withheld if part.reading and (part.code, part.page) in approved]
            apply_corrections(document, [Correction(target=part.withheld_id, text=part.reading) for part in seen])
        if overrules := bool(decision.overruled) and document.status != "accepted" and raised <= approved:
            mark_unread_pages(document)
            document.status, carried.approved_by = "accepted", decision.action.actor
        if made or overrules:
            made = (document.approval.corrections if document.approval else []) + made
            by = decision.action
            document.approval = Approval(actor=by.actor, at=by.at, note=decision.note, corrections=made)
    changed = raised - approved if document.status != "accepted" else set()
    pages = {each.page: by for by in decisions for each in by.overruled if (each.code, each.page) in changed}
    carried.outdated += [_outdated(by, Anchor(page=page, box=None, text="")) for page, by in pages.items()]
    return carried


def _outdated(decision: Decision, anchor: Anchor | None) -> Reason:
    message = f"{decision.action.actor} approved or corrected text here on {decision.action.at:%Y-%m-%d}, "
    return Reason(
        code=ReasonCode.DECISION_OUTDATED,
        page=anchor.page or None if anchor else None,
        region=anchor.box or None if anchor else None,
        message=message + "and it is now read differently.",
    )


def _as_read(document: Document) -> list[Element]:
    unmasked = {element.element_id: element for element in document.unmasked}
    return [unmasked.get(element.element_id, element) for element in document.elements]


def _places(document: Document) -> Iterator[tuple[str, Anchor, Element | None]]:
    """Yields the ID, anchor and enclosing table of everything that a correction can target.

    Withheld parts come last, because an element that marks a gap shares its part's ID and the part must win.
    """
    for element in _as_read(document):
        yield element.element_id, Anchor(page=element.page, box=element.bbox.normalized, text=element.text), None
        for cell in element.table.cells if element.table else ():
            yield cell.cell_id, Anchor(page=cell.page, box=cell.bbox.normalized, text=cell.text), element
    for part in document.withheld:
        yield part.withheld_id, Anchor(page=part.page, box=part.region, text=part.reading, is_part=True), None


def _grid(table: Element | None) -> str | None:
    if table is None or table.table is None:
        return None
    return _digest(str([(each.row, each.col, each.row_span, each.col_span, each.text) for each in table.table.cells]))


def _anchors(document: Document, corrections: list[Correction]) -> dict[str, Anchor]:
    targets, regridded = {each.target for each in corrections}, {e.target for e in corrections if e.change != "text"}
    return {
        target: anchor.model_copy(update={"grid": _grid(table) if target in regridded else None})
        for target, anchor, table in (_places(document) if targets else ())
        if target in targets
    }


def _relocated(document: Document, decision: Decision) -> Iterator[tuple[Correction, list[Correction] | None]]:
    """Yields each correction with its equivalent in this document.

    That is a list of one correction, an empty list if the new reading is already right, or None if the text differs.
    """
    pages = {anchor.page for anchor in decision.anchors.values()}
    places = [place for place in (_places(document) if pages else ()) if place[1].page in pages]
    owners: dict[str, str] = {}
    for correction in decision.corrections:
        owner, dash, cell = correction.target.partition("-")
        if (anchor := decision.anchors.get(correction.target)) is None:
            target = owners.get(owner) and owners[owner] + dash + cell
        elif target := _find(correction.target, anchor, places):
            owners[owner] = target.partition("-")[0]
        if target:
            yield correction, [correction.model_copy(update={"target": target})]
        else:
            yield correction, [] if anchor and _agrees(document, correction, anchor) else None


def _find(target: str, anchor: Anchor, places: list[tuple[str, Anchor, Element | None]]) -> str | None:
    found = [
        name
        for name, place, table in places
        if (place.is_part, place.text) == (anchor.is_part, anchor.text)
        and _overlaps(place.page, place.box, anchor)
        and anchor.grid in (None, anchor.grid and _grid(table))
    ]
    return target if target in found else found[0] if len(found) == 1 else None


def _agrees(document: Document, correction: Correction, anchor: Anchor) -> bool:
    """Whether the new reading already has the corrected text in the corrected place."""
    if correction.change != "text":
        return False
    if correction.text == WITHHELD:
        return True
    there = " ".join(
        each.text
        for element in document.elements
        for each in (element.table.cells if element.table else [element])
        if any(_overlaps(part.page, part.bbox.normalized, anchor) for part in [each, *getattr(each, "parts", ())])
    )
    there, wanted, wrong = _words(there), _words(correction.text), _words(anchor.text)
    return (not wanted.strip() or wanted in there) and (not wrong.strip() or wrong in wanted or wrong not in there)


def _words(text: str) -> str:
    """Strips punctuation and pads the text with spaces, so that `in` matches whole words only."""
    return f" {' '.join(word.strip(PUNCTUATION) for word in text.split())} "


def _overlaps(page: int | None, box: list[float] | None, anchor: Anchor) -> bool:
    if page != anchor.page or not box or not anchor.box or box == anchor.box:
        return page == anchor.page
    first, second = Box.of_region(box), Box.of_region(anchor.box)
    return max(first.share_in(second), second.share_in(first)) >= SAME_PLACE


def _overruled(document: Document, reasons: list[Reason]) -> list[Overruled]:
    """Pairs each reason with a digest of its page's text, or of the whole text if it names no page."""
    texts: dict[int | None, list[str]] = {}
    for element in _as_read(document) if reasons else ():
        for page in {None, element.page, *(part.page for part in element.parts)}:
            texts.setdefault(page, []).extend(word for word in element.text.split() if word != WITHHELD)
    return [
        Overruled(code=code, page=page, text="" if code in ABOUT_METADATA else _digest(" ".join(texts.get(page, ()))))
        for code, page in dict.fromkeys((reason.code, reason.page) for reason in reasons)
    ]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
