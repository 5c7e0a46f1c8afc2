"""The lists of documents, and the figures of each source."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse

from pagegate.connectors.ledger import figures, part_queue, queue
from pagegate.connectors.ledger.projection import Row
from pagegate.connectors.ledger.queue import Filter
from pagegate.connectors.ledger.tables import State
from pagegate.review.backend import Action, can_take_in_bulk
from pagegate.review.web.actions import MOST_AT_ONCE
from pagegate.review.web.context import Context

ROWS = 50
BULK_ACTIONS: dict[State, tuple[Action, ...]] = {
    State.QUARANTINED: ("approve", "retry", "request_original", "exclude"),
    State.REQUESTED: ("approve", "retry", "exclude"),
    State.EXCLUDED: ("restore",),
}

Start = Annotated[int, Query(ge=0, lt=10**9)]
router = APIRouter()


@router.get("/")
def document_list(context: Context, start: Start = 0, rows: Annotated[int, Query(ge=1)] = ROWS) -> Response:
    limit, wanted = min(rows, MOST_AT_ONCE), context.wanted
    with context.ledger.reading() as connection:
        if not (wanted.state or wanted.search):
            if not (wanted.reason or wanted.source) and part_queue.count(connection, wanted):
                return RedirectResponse("/parts", 303)
            wanted = context.wanted = replace(wanted, state=State.QUARANTINED)
        shown, facets = queue.listed(connection, wanted, limit, start), queue.facets(connection, wanted)
    total = facets.sources[wanted.source] if wanted.source else facets.sources.total()
    paging = {"start": start, "limit": limit, "total": total, "most": MOST_AT_ONCE}
    return context.render("list.html", wanted.state, rows=shown, facets=facets, bulk=_bulk(wanted, shown), **paging)


def _bulk(wanted: Filter, shown: list[Row]) -> dict[Action, list[str]]:
    """For each bulk action, the shown verdicts that can take it."""
    offered = BULK_ACTIONS.get(wanted.state, ()) if wanted.state and wanted.reason else ()
    return {action: [row.id for row in shown if can_take_in_bulk(row, action, wanted.reason)] for action in offered}


@router.get("/sources")
def sources(context: Context, days: Annotated[int, Query(ge=1, le=3660)] = 30) -> Response:
    today, policy = datetime.now(UTC).date(), context.backend.policy
    since = today - timedelta(days=days - 1)
    with context.ledger.reading() as connection:
        found = figures.by_source(connection, policy.costs, since, context.reviewer.principals)
        alerts = figures.alerts(connection, policy, found, today)
        waiting = part_queue.facets(connection, Filter(principals=context.reviewer.principals)).sources
    return context.render(
        "sources.html", "sources", sources=found, alerts=alerts, parts=waiting, since=since, days=days
    )
