"""Who may use the review page, and which documents they may see.

On loopback the credential is a token in the page's address. Otherwise it is a name and a password from
PAGEGATE_REVIEW_USERS. Either gives a browser a signed cookie, which every replica of the page can check.
"""

import hashlib
import hmac
import ipaddress
import re
import secrets
import time
from base64 import b64decode
from dataclasses import dataclass
from urllib.parse import quote, unquote

from fastapi import Request, Response

from pagegate.schemas.base import PagegateError
from pagegate.settings import Settings, login

SESSION_SECONDS = 12 * 3600
USER = re.compile(r"\s*(?P<name>[^:,\[\n]+?)\s*(?:\[(?P<groups>[^\]]*)\])?:(?P<password>[^,\n]*[^,\s])\s*(?:,|\n|$)")
ALL_GROUPS = "*"


@dataclass(frozen=True)
class Reviewer:
    name: str
    principals: frozenset[str] | None = None
    """Their name and groups, one of which a document's access rights must list. None sees every document."""


class Authenticator:
    def __init__(self, settings: Settings, host: str) -> None:
        listed = settings.review_users.get_secret_value() if settings.review_users else ""
        self._users = _parse_users(listed)
        self.token = None
        if not self._users:
            if not is_loopback(host):
                raise PagegateError(f"On {host} reviewers must sign in. Set PAGEGATE_REVIEW_USERS=name:password,...")
            self.token = settings.review_token.get_secret_value() if settings.review_token else secrets.token_hex(16)
            if not re.fullmatch(r"[\w.~-]+", self.token, re.ASCII):
                raise PagegateError(
                    "PAGEGATE_REVIEW_TOKEN goes in an address, so use only letters, digits and hyphens."
                )
            self._users = {login(): (Reviewer(login()), self.token)}
        # A slow hash, so that a stolen cookie is of little use for guessing the passwords.
        self._key = hashlib.scrypt((self.token or listed).encode(), salt=b"pagegate review", n=2**14, r=8, p=1)
        self._signed_out: set[str] = set()

    def by_token(self, token: str) -> Reviewer | None:
        return self.by_password(login(), token) if self.token else None

    def by_password(self, name: str, password: str) -> Reviewer | None:
        reviewer, expected = self._users.get(name, (None, ""))
        return reviewer if _equal(password, expected) else None

    def by_request(self, request: Request) -> Reviewer | None:
        """From the session cookie, or from HTTP basic authentication, which is for programs."""
        session = request.cookies.get(_cookie_name(request), "")
        claims, _, signature = session.rpartition(":")
        if _equal(signature, self._sign(claims)) and session not in self._signed_out:
            name, expires, _ = claims.split(":")
            if int(expires) > time.time():
                return self._users.get(unquote(name), (None, ""))[0]
        scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
        try:
            name, _, password = b64decode(encoded).decode().partition(":")
        except ValueError:
            return None
        return self.by_password(name, password) if scheme.lower() == "basic" else None

    def sign_in(self, reviewer: Reviewer, request: Request, response: Response) -> None:
        claims = f"{quote(reviewer.name, safe='')}:{int(time.time()) + SESSION_SECONDS}:{secrets.token_hex(8)}"
        # Behind a proxy that ends TLS, only the browser's own header tells the scheme for sure.
        secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(_cookie_name(request), f"{claims}:{self._sign(claims)}", httponly=True, secure=secure)

    def sign_out(self, request: Request, response: Response) -> None:
        self._signed_out.add(request.cookies.get(_cookie_name(request), ""))
        response.delete_cookie(_cookie_name(request))

    def _sign(self, claims: str) -> str:
        return hmac.new(self._key, claims.encode(), "sha256").hexdigest()


def _parse_users(listed: str) -> dict[str, tuple[Reviewer, str]]:
    if USER.sub("", listed).strip(", \r\n"):
        raise PagegateError(
            "PAGEGATE_REVIEW_USERS must be name:password or name[group,group]:password, with commas between users."
        )
    users = {}
    for name, groups, password in USER.findall(listed):
        principals = frozenset(filter(None, [name, *(group.strip() for group in groups.split(","))]))
        users[name] = Reviewer(name, None if ALL_GROUPS in principals else principals), password
    return users


def _equal(given: str, expected: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), expected.encode())


def _cookie_name(request: Request) -> str:
    """Browsers share cookies between the ports of a host, and a machine may run several review pages."""
    return f"pagegate-{request.url.port or 0}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_same_origin_json(request: Request) -> bool:
    """The check against CSRF. A form cannot send JSON, and another site's script would need a preflight for it."""
    headers = request.headers
    if "sec-fetch-site" in headers:
        same_origin = headers["sec-fetch-site"] == "same-origin"
    else:
        same_origin = "origin" not in headers or headers["origin"].partition("://")[2] == headers.get("host")
    return same_origin and headers.get("content-type", "").startswith("application/json")
