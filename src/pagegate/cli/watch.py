"""`pagegate watch`."""

from pathlib import Path
from typing import Annotated

import typer

from pagegate.cli import common
from pagegate.cli.run import stop_on_signal


def watch(
    place: Annotated[str, typer.Argument(metavar="FOLDER|s3://BUCKET/PREFIX", help="Where documents appear.")],
    settle: Annotated[float, typer.Option(min=0.05, help="Seconds that a file must rest before it is sent.")] = 5,
    relist: Annotated[float, typer.Option(min=0.1, help="Seconds between listings of a bucket.")] = 60,
    ocr: common.OcrOption = None,
    lang: common.LangOption = None,
    producer: common.ProducerOption = "default",
    owner: common.OwnerOption = None,
    access: common.AccessOption = None,
    document_class: common.ClassOption = None,
) -> None:
    """Submit each file that is in a folder or a bucket, or appears or changes there, until stopped."""
    stop = stop_on_signal()
    from pagegate.connectors.logs import log_as_json
    from pagegate.connectors.sources.bucket import SCHEME, BucketSource
    from pagegate.connectors.sources.folder import FolderSource
    from pagegate.settings import Settings
    from pagegate.streams.kafka.client import Client
    from pagegate.streams.kafka.feed import Feed

    metadata, readings = common.metadata(producer, owner, access, document_class), common.readings(ocr, lang)
    log_as_json(settings := Settings())
    source = BucketSource(place, settings, relist) if place.startswith(SCHEME) else FolderSource(Path(place), settle)
    Feed(source, Client(settings), metadata, readings).run(stop)
