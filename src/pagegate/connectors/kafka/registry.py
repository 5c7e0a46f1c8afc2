"""A Confluent-compatible schema registry.

A subject is a record's full name, as in RecordNameStrategy, because the accepted topic carries two kinds of record.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

import fastavro
import urllib3

from pagegate.connectors.http import http_pool
from pagegate.processors.contract import StoreUnavailableError
from pagegate.schemas.avro import NAMESPACE, Known, known_schemas
from pagegate.settings import Settings

MEDIA_TYPE = "application/vnd.schemaregistry.v1+json"
NOT_FOUND = {40401, 40403}
"""The registry's own codes for an unknown subject and schema. Any other 404 means that the URL is wrong."""


def subject_of(known: Known) -> str:
    return f"{NAMESPACE}.{known.name}"


class Registry:
    """What it has learnt it keeps, so an outage matters only to a schema that is new to this process."""

    def __init__(self, url: str, login: str | None, authority: Path | None) -> None:
        self._url, self._pool = url.rstrip("/"), http_pool(authority)
        self._headers = {
            "Content-Type": MEDIA_TYPE,
            **urllib3.make_headers(basic_auth=login, basic_auth_encoding="utf-8"),
        }
        self._ids: dict[Known, int] = {}
        self._schemas: dict[int, Any] = {}

    def id_of(self, known: Known) -> int:
        """Looks before it registers, so that a client needs only the right to read once `pagegate setup` has run."""
        if known not in self._ids:
            path, body = f"/subjects/{subject_of(known)}", {"schema": json.dumps(known.schema())}
            found = self._ask(path, body) or self._ask(f"{path}/versions", body)
            if not found:
                raise StoreUnavailableError(f"the schema registry would not register {subject_of(known)}")
            self._ids[known] = found["id"]
        return self._ids[known]

    def record_schema(self, schema_id: int) -> Any:
        """The parsed schema, or None if the ID is unknown or is not that of a self-contained Avro record."""
        if schema_id not in self._schemas:
            found = self._ask(f"/schemas/ids/{schema_id}") if schema_id < 1 << 31 else None
            if not found:
                return None
            try:
                schema = json.loads(found["schema"])
                self._schemas[schema_id] = fastavro.parse_schema(schema) if schema["type"] == "record" else None
            except Exception:  # Protobuf, JSON Schema, or Avro that refers to other subjects
                self._schemas[schema_id] = None
        return self._schemas[schema_id]

    def check(self) -> None:
        """Raises `StoreUnavailableError` unless the registry answers now."""
        if self._ids:
            self._ask(f"/schemas/ids/{next(iter(self._ids.values()))}")
        else:
            self.id_of(known_schemas()[-1])

    def _ask(self, path: str, body: dict[str, str] | None = None) -> dict[str, Any] | None:
        """Any failure but "not found" is an outage, which pauses a stage and quarantines nothing."""
        try:
            response = self._pool.request("POST" if body else "GET", self._url + path, json=body, headers=self._headers)
        except urllib3.exceptions.HTTPError as error:
            raise StoreUnavailableError(f"the schema registry does not answer: {error}") from error
        try:
            answer = dict(response.json())
        except (ValueError, TypeError):
            answer = {}
        if response.status == 200 and answer:
            return answer
        if answer.get("error_code") in NOT_FOUND:
            return None
        said = str(answer.get("message", response.reason))[:300]
        raise StoreUnavailableError(f"the schema registry answered {path} with {response.status}: {said}")


def registry_for(settings: Settings) -> Registry | None:
    if not settings.schema_registry_url:
        return None
    user, password = settings.schema_registry_username, settings.schema_registry_password
    login = f"{user}:{password.get_secret_value() if password else ''}" if user else None
    return _shared(settings.schema_registry_url, login, settings.schema_registry_ca_file)


_shared = cache(Registry)
