"""What every route is given: the backend, the reviewer, and the list that they are working through."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, Response

from pagegate.connectors.ledger import part_queue, queue
from pagegate.connectors.ledger.projection import Row
from pagegate.connectors.ledger.queue import Filter
from pagegate.connectors.ledger.tables import State
from pagegate.review.backend import ReviewBackend
from pagegate.review.web.access import Reviewer
from pagegate.review.web.document_cache import DocumentCache
from pagegate.review.web.leases import Leases
from pagegate.review.web.page_images import PageRenderer
from pagegate.review.web.rendering import render


@dataclass
class Services:
    """What all requests share."""

    backend: ReviewBackend
    renderer: PageRenderer
    documents: DocumentCache
    leases: Leases = field(default_factory=Leases)


class RequestContext:
    def __init__(
        self, request: Request, state: State | None = None, reason: str = "", source: str = "", search: str = ""
    ) -> None:
        self.services: Services = request.app.state.services
        self.backend, self.ledger = self.services.backend, self.services.backend.ledger
        self.reviewer: Reviewer = request.state.reviewer
        self.wanted = Filter(state, reason, source, search.strip(), principals=self.reviewer.principals)

    def verdict(self, verdict_id: str) -> Row:
        """Looks a verdict up. Raises the same 404 whether it is missing or hidden from this reviewer."""
        with self.ledger.reading() as connection:
            if verdict := queue.by_id(connection, verdict_id, self.reviewer.principals):
                return verdict
        raise HTTPException(404, "There is no such document, or you have no right to see it.")

    def may_undo(self, verdict: Row) -> bool:
        """An undo can change any version of the document, and versions may differ in their rights."""
        if (principals := self.reviewer.principals) is None:
            return True
        with self.ledger.reading() as connection:
            versions = (each for each in queue.history_of(connection, verdict).verdicts if each.state != State.REPLACED)
            return all(queue.by_id(connection, each.id, principals) for each in versions)

    def render(self, template: str, tab: str | None, **values: Any) -> Response:
        everything = Filter(principals=self.reviewer.principals)
        with self.ledger.reading() as connection:
            counts = {**queue.facets(connection, everything).states, "parts": part_queue.count(connection, everything)}
        values |= {"wanted": self.wanted, "reviewer": self.reviewer, "engines": self.backend.policy.engines}
        return render(template, tab=tab, counts=counts, **values)


Context = Annotated[RequestContext, Depends()]
