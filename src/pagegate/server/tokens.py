"""API tokens, with their permissions and rate limits."""

import hashlib
import time
from typing import Literal

from pydantic import ConfigDict, Field, SecretStr, TypeAdapter, ValidationError

from pagegate.schemas.base import Model, PagegateError
from pagegate.schemas.options import Metadata
from pagegate.settings import Settings

Permission = Literal["upload", "read", "withdraw"]


class Token(Model):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    name: str = Field(min_length=1)
    """Recorded as the actor of a withdrawal."""
    token: SecretStr = Field(min_length=16)
    source: str | None = Field(None, min_length=1)
    """The only source whose documents it reaches. Null means any."""
    access: list[str] | None = Field(None, min_length=1)
    """Its groups and users, one of which a document's rights must list. Null means any."""
    can: frozenset[Permission] = frozenset({"upload", "read", "withdraw"})
    requests_per_minute: int | None = Field(None, gt=0)

    def reaches(self, metadata: Metadata) -> bool:
        has_rights = self.access is None or not set(self.access).isdisjoint(metadata.access)
        return self.source in (None, metadata.producer) and has_rights


class Tokens:
    """Used from the event loop alone, so it needs no lock."""

    def __init__(self, tokens: list[Token], requests_per_minute: int) -> None:
        # Looking a digest up takes a time that says nothing of the token.
        self._tokens = {_digest(token.token.get_secret_value()): token for token in tokens}
        self._rate = requests_per_minute
        self._buckets: dict[str, tuple[float, float]] = {}
        if len(self._tokens) < len(tokens) or len({token.name for token in tokens}) < len(tokens):
            raise PagegateError("PAGEGATE_API_TOKENS: two entries have the same name or the same token.")

    def find(self, secret: str) -> Token | None:
        return self._tokens.get(_digest(secret))

    def rate_of(self, token: Token) -> int:
        return token.requests_per_minute or self._rate

    def take(self, token: Token) -> float:
        """Takes one request from the token's bucket. Returns 0, or the seconds to wait if the bucket is empty."""
        rate, now = self.rate_of(token), time.monotonic()
        left, then = self._buckets.get(token.name, (rate, now))
        left = min(rate, left + (now - then) * rate / 60)
        self._buckets[token.name] = left - (left >= 1), now
        return 0 if left >= 1 else (1 - left) * 60 / rate


def configured_tokens(settings: Settings) -> list[Token]:
    tokens = []
    if settings.api_tokens:
        try:
            tokens = TypeAdapter(list[Token]).validate_json(settings.api_tokens.get_secret_value())
        except ValidationError as error:
            first = error.errors()[0]
            place = "".join(f", entry {step + 1}" if isinstance(step, int) else f", {step}" for step in first["loc"])
            raise PagegateError(f"PAGEGATE_API_TOKENS{place}: {first['msg']}.") from None
    return [*tokens, *([Token(name="api", token=settings.api_token)] if settings.api_token else [])]


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
