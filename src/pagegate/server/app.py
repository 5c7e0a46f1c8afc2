"""Builds the FastAPI application, with its probes and its error responses."""

import logging
from typing import Any

from confluent_kafka import KafkaException
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pagegate import __version__
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.base import PagegateError
from pagegate.server.routes import Service, router

log = logging.getLogger(__name__)

HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="pagegate",
        version=__version__,
        summary="Upload documents, and get text that retrieval can trust and cite.",
        docs_url=None,  # These pages load scripts from another host.
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.include_router(router)
    app.add_middleware(_RawPathAndHeaders)
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_exception_handler(ClientDisconnect, lambda *_: Response(status_code=400))
    app.add_exception_handler(BlobMissingError, lambda *_: _problem(404, "That result is no longer stored."))
    for outage in (PagegateError, KafkaException, OSError):
        app.add_exception_handler(outage, _unavailable)

    @app.get("/live", include_in_schema=False)
    async def live() -> str:
        return "live"

    @app.get("/ready", include_in_schema=False)
    def ready() -> str:
        service.backend.check()
        return "ready"

    return app


class _RawPathAndHeaders:
    """Middleware that routes by the undecoded path, so that an ID may contain %2F, and disables caching."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
                if message["status"] == 405 and (methods := _methods(scope["path"])):
                    MutableHeaders(scope=message)["Allow"] = methods
            await send(message)

        if scope["type"] == "http":
            scope = {**scope, "path": scope["raw_path"].decode("latin-1")}
        await self._app(scope, receive, with_headers)


def _methods(path: str) -> str:
    """Returns the Allow header for a path. Starlette would list only the first matching route's methods."""
    routes = (route for route in router.routes if isinstance(route, APIRoute) and route.path_regex.match(path))
    return ", ".join(sorted({method for route in routes for method in route.methods or ()}))


def _problem(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)


def _invalid(_: Request, error: Any) -> Response:
    def explain(each: dict[str, Any]) -> str:
        name = next((step for step in reversed(each["loc"]) if isinstance(step, str)), "")
        return f"{name}: {'there is no such parameter' if each['type'] == 'extra_forbidden' else each['msg']}."

    return _problem(422, " ".join(map(explain, error.errors()[:5])))


def _unavailable(_: Request, error: Exception) -> Response:
    """Answers 503. The cause is only logged, since it may name hosts and paths."""
    log.error("A request failed: %s", error)
    message = "The server cannot take this now: a service is down, or its queue or disk is full. Send it again."
    return _problem(503, message, {"Retry-After": "5"})
