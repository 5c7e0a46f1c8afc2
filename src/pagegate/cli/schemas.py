"""`pagegate schemas`."""

from typing import Annotated

import typer


def schemas(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8081,
) -> None:
    """Serve the Avro schemas by ID, for standard deserializers where no schema registry runs."""
    import uvicorn

    from pagegate.connectors.logs import log_as_json
    from pagegate.schemas.base import PagegateError
    from pagegate.settings import Settings
    from pagegate.streams.kafka.lookup import lookup_app

    if (settings := Settings()).schema_registry_url:
        raise PagegateError(
            "Events carry the IDs of the registry in PAGEGATE_SCHEMA_REGISTRY_URL. Point clients there."
        )
    log_as_json(settings)
    uvicorn.run(lookup_app(settings), host=host, port=port, log_config=None, access_log=False)
