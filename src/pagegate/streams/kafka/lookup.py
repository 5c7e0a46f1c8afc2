"""The read-only part of a schema registry's API, over the package's own table of IDs.

It is all that Confluent's serializers and deserializers need, so that they work where no registry runs.
"""

import json
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from pagegate.connectors.kafka.registry import subject_of
from pagegate.schemas.avro import KnownSchema, fingerprint_of, known_schemas
from pagegate.schemas.events import (
    DocumentAccepted,
    DocumentArrived,
    DocumentQuarantined,
    DocumentSkipped,
    OperatorAction,
    OriginalRequested,
)
from pagegate.settings import Settings
from pagegate.streams import topology

MAIN_RECORDS = {
    topology.ARRIVED: DocumentArrived,
    topology.ACTIONS: OperatorAction,
    topology.ACCEPTED: DocumentAccepted,
    topology.QUARANTINED: DocumentQuarantined,
    topology.SKIPPED: DocumentSkipped,
    topology.REQUESTS: OriginalRequested,
}
"""Clients name a subject after its topic by default, so those names are served too."""
LARGEST_REQUEST = 1 << 20


class NotFoundError(Exception):
    """Its arguments are the registry's error code and a message."""


class RegistryResponse(JSONResponse):
    media_type = "application/vnd.schemaregistry.v1+json"


def lookup_app(settings: Settings) -> FastAPI:
    app = FastAPI(openapi_url=None, default_response_class=RegistryResponse)
    subjects: dict[str, list[KnownSchema]] = {}
    for known in known_schemas():
        subjects.setdefault(subject_of(known), []).append(known)
    for topic, model in MAIN_RECORDS.items():
        subjects[f"{settings.topic(topic)}-value"] = [each for each in known_schemas() if each.name == model.__name__]

    @app.exception_handler(NotFoundError)
    def not_found(_: Request, error: NotFoundError) -> RegistryResponse:
        return RegistryResponse({"error_code": error.args[0], "message": error.args[1]}, 404)

    @app.exception_handler(404)
    def no_route(_: Request, error: Exception) -> RegistryResponse:
        return RegistryResponse(
            {"error_code": 404, "message": "This is a read-only look-up, not a whole registry."}, 404
        )

    @app.middleware("http")
    async def bounded(request: Request, proceed: Any) -> Any:
        if request.method == "POST" and int(request.headers.get("content-length", LARGEST_REQUEST)) >= LARGEST_REQUEST:
            return RegistryResponse({"error_code": 413, "message": "A request needs a Content-Length under 1 MB."}, 413)
        return await proceed(request)

    @app.get("/schemas/ids/{schema_id}")
    def schema_by_id(schema_id: int) -> dict[str, Any]:
        for known in known_schemas():
            if known.id == schema_id:
                return {"schema": _text(known)}
        raise NotFoundError(40403, f"No schema has the ID {schema_id}.")

    @app.get("/subjects")
    def all_subjects() -> list[str]:
        return sorted(subjects)

    @app.get("/subjects/{subject}/versions")
    def versions(subject: str) -> list[int]:
        if subject not in subjects:
            raise NotFoundError(40401, "There is no such subject.")
        return list(range(1, len(subjects[subject]) + 1))

    @app.get("/subjects/{subject}/versions/{wanted}")
    def version(subject: str, wanted: str) -> dict[str, Any]:
        numbers = versions(subject)
        if (number := {"latest": numbers[-1], "-1": numbers[-1], **{str(n): n for n in numbers}}.get(wanted)) is None:
            raise NotFoundError(40402, "There is no such version.")
        known = subjects[subject][number - 1]
        return {"subject": subject, "version": number, "id": known.id, "schema": _text(known)}

    @app.post("/subjects/{subject}")
    @app.post("/subjects/{subject}/versions")
    def find(subject: str, body: dict[str, Any]) -> dict[str, Any]:
        """Registering a schema that is in the table gives its ID, as a registry does. Nothing is ever added."""
        numbers = versions(subject)
        try:
            fingerprint = fingerprint_of(json.loads(body["schema"]))
        except Exception:  # fastavro raises whatever its parsing runs into
            fingerprint = None
        for number in reversed(numbers):
            if subjects[subject][number - 1].fingerprint == fingerprint:
                return version(subject, str(number))
        raise NotFoundError(40403, "That is not one of pagegate's schemas, and this look-up is read-only.")

    return app


def _text(known: KnownSchema) -> str:
    return json.dumps(known.schema())
