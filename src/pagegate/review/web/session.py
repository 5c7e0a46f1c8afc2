"""Signing in and out, and the check that every other request passes."""

import re
from collections.abc import Awaitable, Callable
from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from pydantic import BaseModel

from pagegate.review.web.access import Authenticator, is_same_origin_json
from pagegate.review.web.rendering import render

PUBLIC = re.compile(r"/live|/sign-in|/static/.*")
WITH_TOKEN = re.compile(r"/token/(?P<token>[^/]+)[/\\]*(?P<rest>.*)")
"""The token is a prefix of the path, so that a program can put any route after the printed address."""

router = APIRouter()


class Credentials(BaseModel):
    name: str
    password: str


async def authenticate(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
    """Middleware that sets `request.state.reviewer`, or answers in place of the route."""
    authenticator: Authenticator = request.app.state.authenticator
    if request.method != "GET" and not is_same_origin_json(request):
        return JSONResponse({"message": "Actions are taken only from the review page itself."}, 403)
    browsing = request.method == "GET" and "text/html" in request.headers.get("accept", "")
    if prefixed := WITH_TOKEN.fullmatch(request.scope["path"]):
        request.scope["path"] = f"/{prefixed['rest']}"
    here = request.scope["path"] + (f"?{query}" if (query := request.scope["query_string"].decode("latin-1")) else "")
    reviewer = authenticator.by_token(prefixed["token"]) if prefixed else authenticator.by_request(request)
    if reviewer and prefixed and browsing:  # The token leaves the address bar, so that a copied link does not hold it.
        authenticator.sign_in(reviewer, request, response := RedirectResponse(here, 303))
        return response
    if reviewer or PUBLIC.fullmatch(request.scope["path"]):
        request.state.reviewer = reviewer
        return await respond(request)
    if browsing:
        return RedirectResponse(f"/sign-in?{urlencode({'then': here})}", 303)
    # A challenge to the page's own requests would make the browser ask for a password that signing out cannot clear.
    challenge = {} if "referer" in request.headers else {"WWW-Authenticate": 'Basic realm="pagegate"'}
    return JSONResponse({"message": "You are signed out. Sign in again: your corrections are kept."}, 401, challenge)


@router.get("/sign-in")
def sign_in_form(request: Request) -> Response:
    return render("sign_in.html", by_token=request.app.state.authenticator.token is not None)


@router.post("/sign-in")
def sign_in(request: Request, credentials: Credentials) -> Response:
    authenticator: Authenticator = request.app.state.authenticator
    if not (reviewer := authenticator.by_password(credentials.name.strip(), credentials.password)):
        raise HTTPException(401, "The name or the password is wrong.")
    authenticator.sign_in(reviewer, request, response := JSONResponse({}))
    return response


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    request.app.state.authenticator.sign_out(request, response := JSONResponse({}))
    return response
