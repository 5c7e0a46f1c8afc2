"""One document: its pages beside its text, what is in doubt, and what can be decided."""

import mimetypes
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response

from pagegate.connectors.ledger import queue
from pagegate.connectors.ledger.projection import History, Row
from pagegate.connectors.ledger.tables import State
from pagegate.processors.contract import BlobMissingError
from pagegate.review import formatting
from pagegate.review.backend import Action, allowed
from pagegate.review.web.context import Context, RequestContext
from pagegate.review.web.page_view import detail_of, findings_of, page_view, with_draft
from pagegate.review.web.rendering import templates
from pagegate.schemas.document import Correction, Document, Withheld
from pagegate.schemas.options import merge_readings
from pagegate.schemas.reasons import Reason, ReasonCode

RASTERS = ("image/png", "image/jpeg", "image/gif", "image/webp")
WAITING = (State.QUARANTINED, State.PENDING, State.REQUESTED)

Index = Annotated[int, Query(ge=0)]
router = APIRouter(prefix="/verdicts/{verdict_id}")


@router.get("")
def show(context: Context, verdict_id: str, page: int | None = None, finding: Index = 0) -> Response:
    verdict = context.verdict(verdict_id)
    with context.ledger.reading() as connection:
        history = queue.history_of(connection, verdict, context.reviewer.principals)
        previous = following = None
        if context.wanted.state or context.wanted.search:  # It was opened from a list.
            previous = queue.neighbour(connection, context.wanted, verdict, older=False)
            following = queue.neighbour(connection, context.wanted, verdict, older=True)
    values: dict[str, Any] = {"view": None, "detail": None, "index": 0, "findings": [], "before_retry": None}
    readings = context.backend.readings(verdict)
    if document := context.services.documents.get(verdict):
        findings = findings_of(document)
        current = findings[index := min(finding, len(findings) - 1)] if findings else None
        view = page_view(with_draft(document, [])[0], page, current)
        values |= {"view": view, "findings": findings, "index": index if findings else 0}
        values["detail"] = current and detail_of(document, current)
        values["crop"] = view and merge_readings(readings, view.number).crop
        values["before_retry"] = _before_retry(context, verdict, history)
    return context.render(
        "document.html",
        context.wanted.state,
        verdict=verdict,
        document=document,
        refusals=allowed(verdict),
        targets=_targets(verdict),
        undoable=context.backend.undoable(verdict) if context.may_undo(verdict) else [],
        readings=readings,
        history=formatting.timeline(history),
        latest=next((each for each in history.verdicts if each.latest), verdict),
        previous=previous,
        next=following,
        **values,
    )


def _targets(verdict: Row) -> dict[Action, list[str]]:
    """The actions to show. A waiting document shows `approve` even if it cannot be approved, so as to say why."""
    targets = {action: [verdict.id] for action, refusal in allowed(verdict).items() if not refusal}
    if verdict.status == "accepted":
        targets.pop("approve", None)  # Its confirmation carries any corrections.
    elif verdict.state in WAITING:
        targets.setdefault("approve", [])
    return targets


def _before_retry(context: RequestContext, verdict: Row, history: History) -> Document | None:
    """For the preview of a retry, the result that it would replace."""
    if ReasonCode.RETRY_PREVIEW not in verdict.codes.split():
        return None
    asked = next((each for each in history.actions if each.action_id == verdict.arrival_id), None)
    earlier = next((each for each in history.verdicts if asked and each.arrival_id == asked.arrival_id), None)
    return context.services.documents.get(earlier) if earlier else None


@router.post("/draft")
def draft(
    context: Context, verdict_id: str, corrections: list[Correction], page: int, finding: Index = 0, alone: bool = False
) -> dict[str, str]:
    """The page's text and the list of corrections, as HTML, once these corrections are applied. Nothing is stored."""
    document = _document(context, verdict_id)
    current = next(iter(findings_of(document)[finding:]), None)
    corrected, problems = with_draft(document, corrections)
    if (view := page_view(corrected, page, current)) is None:
        raise HTTPException(404, "Nothing was read from this file.")
    if alone and isinstance(current, Withheld):
        view = view.only(current)
    macros: Any = templates.get_template("text.html").module
    applied = {each.target for each, problem in zip(corrections, problems, strict=True) if not problem}
    return {
        "elements": macros.elements(f"/verdicts/{verdict_id}", view, applied),
        "corrections": macros.corrections(corrections, problems),
    }


@router.get("/pages/{page}")
def page_image(context: Context, verdict_id: str, page: int) -> Response:
    document = _document(context, verdict_id)
    # A file that intake refused has no pages, so malware is never opened.
    drawable = 1 <= page <= document.source.page_count
    return _image(context.services.renderer.render(document.source, page) if drawable else None)


@router.get("/findings/{index}")
def detail_image(context: Context, verdict_id: str, index: int) -> Response:
    document = _document(context, verdict_id)
    finding: Reason | None = next(iter(findings_of(document)[index:]), None)
    if not (finding and finding.page and (detail := detail_of(document, finding))):
        return _image(None)
    return _image(context.services.renderer.render(document.source, finding.page, detail.area, detail.turn))


@router.get("/figures/{element_id}")
def figure_image(context: Context, verdict_id: str, element_id: str) -> Response:
    """A picture in a file without pages."""
    figure = next(
        (each.figure for each in _document(context, verdict_id).elements if each.element_id == element_id), None
    )
    if figure and figure.crop and (media_type := mimetypes.guess_type(figure.crop.key)[0]) in RASTERS:
        with suppress(BlobMissingError):
            return _image(context.backend.store.get(figure.crop), media_type)
    return _image(None)


def _document(context: RequestContext, verdict_id: str) -> Document:
    if document := context.services.documents.get(context.verdict(verdict_id)):
        return document
    raise HTTPException(404, "The store holds no result for this document.")


def _image(image: bytes | None, media_type: str = "image/jpeg") -> Response:
    if image is None:
        raise HTTPException(404, "This page cannot be drawn.")
    return Response(image, media_type=media_type, headers={"Cache-Control": "private, max-age=600", "Vary": "Cookie"})
