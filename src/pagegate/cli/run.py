"""`pagegate run` and `pagegate setup`."""

import signal
import threading
from typing import Annotated

import typer


def run(
    stages: Annotated[list[str], typer.Argument(metavar="STAGE...", help="Stages, such as ocr, or `all`.")],
    workers: Annotated[int, typer.Option(min=1, help="Child processes for each stage.")] = 1,
) -> None:
    """Run stages of the stream until stopped. Kafka and the store come from PAGEGATE_* variables."""
    stop = stop_on_signal()
    from pagegate.connectors.logs import log_as_json
    from pagegate.settings import Settings
    from pagegate.streams.kafka.worker.serve import serve
    from pagegate.streams.topology import STAGES

    log_as_json(settings := Settings())
    serve(STAGES if stages == ["all"] else dict.fromkeys(map(stage_name, stages)), workers, settings, stop)


def setup() -> None:
    """Create the topics and the bucket where they are missing, and correct the settings of existing topics."""
    from pagegate.settings import Settings
    from pagegate.streams.kafka.setup import set_up

    set_up(settings := Settings())
    typer.echo(f"The topics {settings.topic('*')} and the bucket {settings.s3_bucket} are there.")


def stage_name(name: str) -> str:
    from pagegate.streams.topology import STAGES

    if name not in STAGES:
        raise typer.BadParameter(f"{name!r} is not a stage. The stages are {', '.join(STAGES)}.")
    return name


def stop_on_signal() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # A handler runs in the main thread, which may be inside the event's lock, so another thread sets it.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop
