"""The review page: HTML made on the server, and one JSON route for actions."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, PackageLoader, StrictUndefined

from pagegate.connectors.ledger import figures, queue
from pagegate.connectors.ledger.projection import Row
from pagegate.connectors.ledger.queue import Filter
from pagegate.connectors.ledger.tables import State
from pagegate.processors.contract import StoreUnavailableError
from pagegate.review import words
from pagegate.review.access import HEADERS, Doorkeeper
from pagegate.review.backend import Decision, ReviewBackend, allowed
from pagegate.review.pictures import Painter
from pagegate.review.sheet import sheet_of
from pagegate.schemas.base import PagegateError
from pagegate.schemas.document import Document
from pagegate.schemas.policy import ENGINES
from pagegate.schemas.reasons import ReasonCode

ROWS = 50
Wanted = Annotated[Filter, Depends()]

templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
templates.filters |= {"age": words.age, "share": words.share, "number": "{:,}".format, "figures": words.figures}
templates.globals |= {"REASONS": {code.value: code for code in ReasonCode}, "ENGINES": ENGINES, "ROWS": ROWS}


def query(wanted: Filter, **changes: Any) -> str:
    """A link keeps the list that the reviewer is working through."""
    return "?" + urlencode({name: value for name, value in (vars(wanted) | changes).items() if value})


class Site:
    def __init__(self, backend: ReviewBackend, painter: Painter) -> None:
        self.backend, self.painter = backend, painter
        self._document = lru_cache(2)(self._load)

    def listing(self, request: Request, wanted: Wanted, start: Annotated[int, Query(ge=0, lt=10**9)] = 0) -> Response:
        with self.backend.ledger.reading() as connection:
            rows, total = queue.listed(connection, wanted, ROWS, start), queue.count(connection, wanted)
            facets = queue.facets(connection, wanted)
        now = datetime.now(UTC).isoformat()
        return _page(request, "queue", wanted, facets=facets, rows=rows, total=total, start=start, now=now)

    def document(self, request: Request, verdict_id: str, wanted: Wanted, page: int | None = None) -> Response:
        verdict = self._verdict(verdict_id)
        with self.backend.ledger.reading() as connection:
            history, facets = queue.history_of(connection, verdict), queue.facets(connection, wanted)
            near = [queue.neighbour(connection, wanted, verdict, older=older) for older in (False, True)]
        document = self._document(verdict_id, str(verdict.canonical))
        shown: dict[str, Any] = {"verdict": verdict, "document": document}
        shown["sheet"] = document and sheet_of(document, page)
        shown |= {
            "story": words.story(history),
            "offered": [
                action
                for action, cause in allowed(verdict).items()
                if not cause
                and action
                in (
                    ("approve", "retry", "request_original", "exclude")
                    if verdict.status == "quarantined"
                    else ("confirm", "retry", "request_original", "exclude")
                )
            ],
            "previous": near[0],
            "next": near[1],
        }
        shown["latest"] = next(each for each in history.verdicts if each.latest)
        return _page(request, "document", wanted, facets=facets, **shown)

    def picture(self, verdict_id: str, page: int) -> Response:
        document = self._document(verdict_id, str(self._verdict(verdict_id).canonical))
        # A file that intake refused has no pages, so malware is never opened.
        drawable = document and 1 <= page <= document.source.page_count
        if not (picture := document and drawable and self.painter.draw(document.source, page)):
            raise HTTPException(404, "This page cannot be drawn.")
        return Response(picture, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=600"})

    def sources(self, request: Request, days: Annotated[int, Query(ge=1, le=3660)] = 30) -> Response:
        today = datetime.now(UTC).date()
        since = today - timedelta(days=days - 1)
        with self.backend.ledger.reading() as connection:
            sources = figures.by_source(connection, self.backend.policy.costs, since)
            alerts, facets = (
                figures.alerts(connection, self.backend.policy, sources, today),
                queue.facets(connection, Filter()),
            )
        return _page(
            request, "sources", Filter(), facets=facets, sources=sources, alerts=alerts, since=since, days=days
        )

    def act(self, request: Request, verdict_id: str, choice: Decision) -> dict[str, str]:
        self.backend.act([verdict := self._verdict(verdict_id)], choice, request.state.actor)
        return {"message": f"{verdict.name}: you {words.DONE[choice.action]}."}

    def act_on_all(self, request: Request, wanted: Wanted, choice: Decision) -> dict[str, str]:
        if not wanted.reason or wanted.state not in (State.QUARANTINED, State.REQUESTED) or choice.corrections:
            raise PagegateError("A bulk action needs a reason in the quarantine.")
        meant, left = self.backend.matching(replace(wanted, until=wanted.until or datetime.now(UTC)), choice.action)
        self.backend.act(meant, choice, request.state.actor)
        rest = f" {left:,} left, with another reason or nothing read." if left else ""
        return {"message": f"Sent for {len(meant):,} of {len(meant) + left:,}.{rest}"}

    def _verdict(self, verdict_id: str) -> Row:
        with self.backend.ledger.reading() as connection:
            if verdict := queue.by_id(connection, verdict_id):
                return verdict
        raise HTTPException(404, "The ledger has no such verdict.")

    def _load(self, verdict_id: str, canonical: str) -> Document | None:
        """`canonical` is only a part of the cache's key."""
        return self.backend.document(self._verdict(verdict_id))


def _page(request: Request, name: str, wanted: Filter, **shown: Any) -> Response:
    shown |= {"view": name, "wanted": wanted, "query": query, "actor": request.state.actor}
    return HTMLResponse(templates.get_template(f"{name}.html").render(shown), headers={"Cache-Control": "no-store"})


def _problem(request: Request, error: Exception) -> Response:
    status, headers = 409 if isinstance(error, PagegateError) else 503, None
    message = str(error)
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        status, message = 422, "; ".join(each["msg"].removeprefix("Value error, ") for each in error.errors())
    if request.method != "GET":
        return JSONResponse({"message": message}, status, headers)
    return HTMLResponse(templates.get_template("problem.html").render(message=message), status, headers)


def create_app(backend: ReviewBackend, painter: Painter, doorkeeper: Doorkeeper) -> FastAPI:
    def admit(request: Request, actor: Annotated[str, Depends(doorkeeper)]) -> None:
        request.state.actor = actor

    site, routes = Site(backend, painter), APIRouter(dependencies=[Depends(admit)])
    routes.get("/")(site.listing)
    routes.get("/sources")(site.sources)
    routes.get("/verdicts/{verdict_id}")(site.document)
    routes.get("/verdicts/{verdict_id}/pages/{page}")(site.picture)
    routes.post("/verdicts/{verdict_id}")(site.act)
    routes.post("/verdicts")(site.act_on_all)

    app = FastAPI(openapi_url=None)
    app.include_router(routes)
    app.get("/live")(lambda: Response())
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (HTTPException, RequestValidationError, PagegateError, StoreUnavailableError):
        app.add_exception_handler(kind, _problem)

    @app.middleware("http")
    async def protect(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await respond(request)
        response.headers.update(HEADERS)
        return response

    return app
