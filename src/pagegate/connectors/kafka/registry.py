"""A Confluent-compatible schema registry, through Confluent's client.

A subject is a record's full name, as in RecordNameStrategy, because the accepted topic carries two kinds of record.
"""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import fastavro

from pagegate.processors.contract import StoreUnavailableError
from pagegate.schemas.avro import NAMESPACE, KnownSchema, known_schemas
from pagegate.settings import Settings

Answer = TypeVar("Answer")

NOT_FOUND = {40401, 40403}
"""The registry's own codes for an unknown subject and schema. Any other 404 means that the URL is wrong."""
CLIENT_OPTIONS = {"timeout": 10, "max.retries": 1, "retries.wait.ms": 100}
"""Enough for a dropped connection. Callers wait out anything longer."""


def subject_of(known: KnownSchema) -> str:
    return f"{NAMESPACE}.{known.name}"


class Registry:
    """A caching client of the registry. An outage matters only for a schema that is new to this process."""

    def __init__(self, url: str, login: str | None, authority: Path | None) -> None:
        from confluent_kafka.schema_registry import SchemaRegistryClient  # It takes a tenth of a second to import.

        given = {"url": url, "basic.auth.user.info": login, "ssl.ca.location": authority and str(authority)}
        self._client = SchemaRegistryClient(CLIENT_OPTIONS | {key: value for key, value in given.items() if value})
        self._ids: dict[KnownSchema, int] = {}
        self._schemas: dict[int, Any] = {}

    def id_of(self, known: KnownSchema) -> int:
        """Returns the schema's ID, registering it only if needed, so read access is enough after `pagegate setup`."""
        if known not in self._ids:
            from confluent_kafka.schema_registry import Schema

            subject, schema = subject_of(known), Schema(json.dumps(known.schema()))
            found = _ask(lambda: self._client.lookup_schema(subject, schema).schema_id)
            if found is None and (found := _ask(lambda: self._client.register_schema(subject, schema))) is None:
                raise StoreUnavailableError(f"the schema registry would not register {subject}")
            self._ids[known] = found
        return self._ids[known]

    def record_schema(self, schema_id: int) -> Any:
        """Returns the parsed schema, or None if the ID is unknown or is not that of a self-contained Avro record."""
        if schema_id not in self._schemas:
            if schema_id >= 1 << 31 or (found := _ask(lambda: self._client.get_schema(schema_id))) is None:
                return None
            try:
                schema = json.loads(found.schema_str or "")
                self._schemas[schema_id] = fastavro.parse_schema(schema) if schema["type"] == "record" else None
            except Exception:  # Protobuf, JSON Schema, or Avro that refers to other subjects
                self._schemas[schema_id] = None
        return self._schemas[schema_id]

    def check(self) -> None:
        """Raises `StoreUnavailableError` unless the registry answers now."""
        _ask(lambda: self._client.get_versions(subject_of(known_schemas()[0])))


def _ask(request: Callable[[], Answer]) -> Answer | None:
    """Makes a request, and returns None for "not found".

    Any other failure raises `StoreUnavailableError`, which pauses a stage and quarantines nothing.
    """
    from confluent_kafka.schema_registry.error import SchemaRegistryError

    try:
        return request()
    except SchemaRegistryError as error:
        if error.error_code in NOT_FOUND:
            return None
        said = str(error.error_message)[:300]
        raise StoreUnavailableError(f"the schema registry answered {error.http_status_code}: {said}") from error
    except Exception as error:  # The client passes on whatever its HTTP library or its JSON parser raises.
        raise StoreUnavailableError(f"the schema registry does not answer: {error}") from error


def registry_for(settings: Settings) -> Registry | None:
    if not settings.schema_registry_url:
        return None
    user, password = settings.schema_registry_username, settings.schema_registry_password
    login = f"{user}:{password.get_secret_value() if password else ''}" if user else None
    return _shared(settings.schema_registry_url, login, settings.schema_registry_ca_file)


_shared = cache(Registry)
