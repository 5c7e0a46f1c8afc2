"""The review page as a FastAPI application: HTML made on the server, and JSON routes for actions."""

from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from pagegate.processors.contract import StoreUnavailableError
from pagegate.review.backend import ReviewBackend
from pagegate.review.web import actions, documents, lists, parts, session
from pagegate.review.web.access import Authenticator
from pagegate.review.web.context import Services
from pagegate.review.web.document_cache import DocumentCache
from pagegate.review.web.page_images import PageRenderer
from pagegate.review.web.rendering import STATIC, STATIC_FOLDER, render
from pagegate.schemas.base import PagegateError

SECURITY_HEADERS = {
    # No inline script or style runs, so even text that slipped past escaping could do nothing.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}


def create_app(backend: ReviewBackend, renderer: PageRenderer, authenticator: Authenticator) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.services, app.state.authenticator = Services(backend, renderer, DocumentCache(backend)), authenticator
    for module in (session, parts, lists, documents, actions):
        app.include_router(module.router)
    app.get("/live")(lambda: Response())
    app.mount(STATIC, StaticFiles(directory=STATIC_FOLDER))
    for kind in (HTTPException, RequestValidationError, PagegateError, StoreUnavailableError):
        app.add_exception_handler(kind, _error_response)
    app.middleware("http")(session.authenticate)
    app.middleware("http")(_add_headers)
    return app


async def _add_headers(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
    response = await respond(request)
    response.headers.update(SECURITY_HEADERS)
    if request.url.path.startswith(STATIC):
        response.headers["Cache-Control"] = "max-age=31536000, immutable"
    return response


def _error_response(request: Request, error: Exception) -> Response:
    status, message = 409 if isinstance(error, PagegateError) else 503, str(error)
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, message = 422, "; ".join(each["msg"].removeprefix("Value error, ") for each in error.errors())
    if request.method != "GET":
        return JSONResponse({"message": message}, status)
    return render("error.html", status, message=message)
