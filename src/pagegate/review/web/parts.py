"""The main queue: withheld parts, one at a time."""

from datetime import datetime
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import RedirectResponse

from pagegate.connectors.ledger import part_queue
from pagegate.connectors.ledger.part_queue import Cursor
from pagegate.review.web.context import Context
from pagegate.review.web.lists import ROWS, Start
from pagegate.review.web.page_view import detail_of, figure_of, findings_of, page_view, with_draft
from pagegate.review.web.rendering import query
from pagegate.schemas.document import Withheld

router = APIRouter(prefix="/parts")


@router.get("")
def part_list(context: Context, start: Start = 0) -> Response:
    with context.ledger.reading() as connection:
        rows = part_queue.listed(connection, context.wanted, ROWS, start)
        total, facets = part_queue.count(connection, context.wanted), part_queue.facets(connection, context.wanted)
    return context.render("parts.html", "parts", rows=rows, facets=facets, start=start, limit=ROWS, total=total)


@router.get("/next")
def next_part(
    context: Context, since: datetime | None = None, key: str = "", position: int = 0, part: str = ""
) -> Response:
    """Goes to the first part after a place in the queue, by preference in a document that nobody else has open."""
    after = Cursor(since, key, position, part) if since else None
    with context.ledger.reading() as connection:
        taken = context.services.leases.of_others(context.reviewer.name)
        found = part_queue.listed(connection, context.wanted, 1, after=after, skipping=taken)
        found = found or part_queue.listed(connection, context.wanted, 1, after=after)
    path = f"/parts/{found[0].document_key}/{quote(found[0].part_id)}" if found else "/parts"
    return RedirectResponse(path + query(context.wanted), 303)


@router.get("/{document_key}/{part_id}")
def show(context: Context, document_key: str, part_id: str) -> Response:
    with context.ledger.reading() as connection:
        row = part_queue.by_id(connection, context.wanted, document_key, part_id)
        left = part_queue.count(connection, context.wanted)
    if row is None:
        raise HTTPException(404, "This part waits no longer. The document's history says who settled it.")
    verdict = context.verdict(row.verdict_id)
    document = context.services.documents.get(verdict)
    findings = enumerate(findings_of(document) if document else [])
    found = [(index, each) for index, each in findings if isinstance(each, Withheld) and each.withheld_id == part_id]
    if not (document and found and (view := page_view(with_draft(document, [])[0], None, found[0][1]))):
        raise HTTPException(404, "The store holds no result for this document.")
    index, part = found[0]
    context.services.leases.take(context.reviewer.name, document_key)
    after = query(context.wanted, since=row.since.isoformat(), key=document_key, position=row.position, part=part_id)
    return context.render(
        "part.html",
        "parts",
        verdict=verdict,
        document=document,
        part=part,
        index=index,
        view=view.only(part),
        detail=detail_of(document, part),
        figure=figure_of(document, part),
        left=left,
        after=f"/parts/next{after}",
    )
