"""The review page on a large ledger: `python benchmarks/ledger.py URL [DOCUMENTS]`, with the URL of an empty database.

Made-up verdicts of 30 days and five sources go through the projection, and each screen is then asked for five times.
"""

import statistics
import sys
import time
from datetime import UTC, datetime, timedelta
from itertools import islice
from random import Random

from fastapi.testclient import TestClient

from pagegate.connectors.ledger import queue
from pagegate.connectors.ledger.database import Ledger
from pagegate.connectors.ledger.projection import BATCH, Projection
from pagegate.connectors.ledger.rows import to_row
from pagegate.review.backend import ReviewBackend
from pagegate.review.web.access import Authenticator
from pagegate.review.web.app import create_app
from pagegate.schemas.base import BlobRef
from pagegate.schemas.catalog import Record
from pagegate.schemas.document import Document, Fingerprint, Page, Revisions, Source
from pagegate.schemas.events import DocumentAccepted, DocumentArrived, DocumentQuarantined
from pagegate.schemas.options import Metadata
from pagegate.schemas.policy import Policy
from pagegate.schemas.reasons import Reason, ReasonCode
from pagegate.schemas.trace import Trace
from pagegate.settings import Settings

SOURCES = {"erp": 0.02, "mailroom": 0.6, "plant-manuals": 0.15, "contracts": 0.3, "old-scans": 0.97}
"""Each with the share of its pages that are scans."""
SCREENS = (
    "/",
    "/?reason=doubtful_token",
    "/?reason=text_lost&source=mailroom",
    "/?state=accepted",
    "/?state=accepted&source=old-scans",
    "/?state=accepted&start=50000",
    "/?state=accepted&search=report-4711",
    "/?state=accepted&search=отчёт",
    "/?search=report-4711",
    "/parts",
    "/sources",
)


class LastDocument:
    """A store that holds only the document that is being projected."""

    data = b""

    def get(self, ref: BlobRef) -> bytes:
        return self.data


class ReadOnlyBackend(ReviewBackend):
    refresh = resume = _send = None


def rows(count: int, store: LastDocument):
    rng, now = Random(1), datetime.now(UTC)
    codes = [*ReasonCode, *[ReasonCode.DOUBTFUL_TOKEN, ReasonCode.TEXT_LOST] * 20]
    for number in range(count):
        [source] = rng.choices(list(SOURCES), (8, 4, 3, 2, 1))
        kinds = ["scanned" if rng.random() < SOURCES[source] else "born_digital" for _ in range(rng.randint(1, 6))]
        reasons = rng.sample(codes, rng.randint(1, 2)) if rng.random() < 0.03 + SOURCES[source] / 4 else []
        trace = Trace(timings={"extract": 0.1})
        document = Document(
            document_id=f"{rng.getrandbits(128):032x}",
            document_version_id=f"{rng.getrandbits(128):032x}",
            status="quarantined" if reasons else "accepted",
            reasons=[Reason(code=code, page=1, message=code.meaning) for code in reasons],
            source=Source(name=f"report-{number}.pdf", producer=source, sha256="", blob=BlobRef(key="k" * 110)),
            metadata=Metadata(producer=source),
            revisions=Revisions(parser="1", policy="1"),
            fingerprint=Fingerprint(tables=rng.randrange(3)),
            pages=[Page(page=1, page_type=kind, width=1, height=1, trace=trace) for kind in kinds],
        )
        store.data = document.model_dump_json().encode()
        at = now - timedelta(days=29 * (1 - number / count))
        arrival = DocumentArrived(
            arrival_id=f"{number:032x}",
            document_id=document.document_id,
            name=document.source.name,
            blob=document.source.blob,
            arrived_at=at - timedelta(seconds=rng.lognormvariate(0, 1)),
            metadata=document.metadata,
        )
        shared = document.model_dump(include={"document_id", "document_version_id", "reasons"})
        shared |= {"arrival": arrival, "decided_at": at, "canonical": BlobRef(key="k" * 70, sha256="0" * 64, size=1)}
        verdict = DocumentQuarantined(**shared, stage="gate") if reasons else DocumentAccepted(**shared)
        yield document.document_id, *to_row(verdict, store, Policy().review_sample)


def main(url: str, count: int = 100_000) -> None:
    ledger, store, start = Ledger(url), LastDocument(), time.perf_counter()
    with ledger.reading() as connection:
        filled = queue.facets(connection, queue.Filter()).states.total()
    if not filled:
        made = rows(count, store)
        while batch := list(islice(made, BATCH)):
            with ledger.writing() as connection:
                Projection(store, lambda ids: [Record(document_id=each) for each in ids], 0).write(connection, batch)
        print(f"{count:,} verdicts made and projected in {time.perf_counter() - start:.0f} s")
    settings = Settings()
    app = create_app(
        ReadOnlyBackend(settings, Policy(), ledger, store, lambda each: Record(document_id=each)),
        None,
        authenticator := Authenticator(settings, "localhost"),
    )
    client = TestClient(app, base_url=f"http://localhost/token/{authenticator.token}")
    print("| screen | median ms | of which CPU here |\n|---|---|---|")
    for screen in SCREENS:
        times = []
        for _ in range(5):
            wall, cpu = time.perf_counter(), time.process_time()
            client.get(screen).raise_for_status()
            times.append((time.perf_counter() - wall, time.process_time() - cpu))
        wall, cpu = (1000 * statistics.median(each) for each in zip(*times, strict=True))
        print(f"| `{screen}` | {wall:.0f} | {cpu:.0f} |")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
