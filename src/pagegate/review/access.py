"""Who may use the review page, and from where."""

import ipaddress
import secrets
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPBasic, HTTPBasicCredentials

from pagegate.schemas.base import PagegateError
from pagegate.settings import Settings, login

HEADERS = {
    # No inline script or style runs, so even text that slipped past escaping could do nothing.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}
BASIC = HTTPBasic(auto_error=False)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Doorkeeper:
    """A dependency of every route, which gives the reviewer's name."""

    def __init__(self, settings: Settings, host: str) -> None:
        listed = settings.review_users.get_secret_value().replace("\n", ",") if settings.review_users else ""
        pairs = [entry.strip().partition(":") for entry in listed.split(",") if entry.strip()]
        if not all(name and password for name, _, password in pairs) or not listed.isascii():
            raise PagegateError("PAGEGATE_REVIEW_USERS must be name:password in ASCII, with commas between users.")
        self._users = {name: password for name, _, password in pairs}
        if not self._users and not is_loopback(host):
            raise PagegateError(
                f"On {host} anyone could read and approve documents. Set PAGEGATE_REVIEW_USERS=name:password,..."
            )

    def __call__(self, request: Request, given: Annotated[HTTPBasicCredentials | None, Depends(BASIC)]) -> str:
        if request.method != "GET" and not _is_our_own(request):
            raise HTTPException(403, "Actions are taken only from the review page itself.")
        if not self._users:
            # Another site can point its own name at 127.0.0.1, and would then be of the same origin.
            if not is_loopback(request.url.hostname or ""):
                raise HTTPException(403, "Open this page as localhost, or set PAGEGATE_REVIEW_USERS.")
            return login()
        password = self._users.get(given.username, "") if given else ""
        if given and secrets.compare_digest(given.password.encode(), password.encode()) and password:
            return given.username
        raise HTTPException(401, "Sign in to review documents.", {"WWW-Authenticate": 'Basic realm="pagegate"'})


def _is_our_own(request: Request) -> bool:
    """A form cannot send JSON, and another site's script can only after a preflight, which nothing here grants."""
    headers = request.headers
    if "sec-fetch-site" in headers:
        same_origin = headers["sec-fetch-site"] == "same-origin"
    else:
        same_origin = "origin" not in headers or headers["origin"].partition("://")[2] == headers.get("host")
    return same_origin and headers.get("content-type", "").startswith("application/json")
