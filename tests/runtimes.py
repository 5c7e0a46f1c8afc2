"""The two runtimes behind one interface, for tests of the lifecycle. Each has one document ID unless told another.

`Folder` is the real thing. `Stream` runs the real stages, catalog and projection in this process, over a bucket and
topics in memory, so that a test can lose a transaction or a topic's old records at will. tests/kafka has the broker.
"""

import itertools
import math
import uuid
from collections import defaultdict, deque
from datetime import UTC, datetime
from functools import cache

from pdfs import PROSE, Sheet

from pagegate.connectors.kafka.codec import Codec
from pagegate.connectors.kafka.records import Incoming
from pagegate.connectors.ledger import tables
from pagegate.connectors.ledger.database import Ledger
from pagegate.connectors.ledger.folder import FolderLedger
from pagegate.connectors.ledger.projection import Projection
from pagegate.connectors.ledger.rows import has_row
from pagegate.connectors.store import describe, verified
from pagegate.connectors.store.s3 import ChangedMeanwhileError
from pagegate.lifecycle.runs import rerun_of
from pagegate.processors.contract import BlobMissingError
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentAccepted, DocumentArrived, OperatorAction, PageEvent
from pagegate.schemas.keys import snapshot_key
from pagegate.schemas.options import Metadata, Reading
from pagegate.schemas.policy import Limits, Policy
from pagegate.settings import Settings
from pagegate.streams import topology
from pagegate.streams.folder import FolderRuntime
from pagegate.streams.kafka import worker  # noqa: F401  The join can be imported only after it.
from pagegate.streams.kafka.catalog import Catalog
from pagegate.streams.kafka.client import request_id
from pagegate.streams.kafka.stages import actions, intake, join, pages, verdicts
from pagegate.streams.kafka.stages.resources import StageResources
from pagegate.streams.steps import make_context

ID, NAME, SIZE = "manual", "Mallory-salary.pdf", (560, 200)
POLICY = Policy(limits=Limits(max_withheld=0.7))
SCANS = {"first": 0, "second": 0, "gaps": 2, "poor": 3}
"""Each version's scanned pages after its one of text. Without OCR, two are withheld and three are too many."""


@cache
def pdf(version):
    sheet = Sheet(SIZE).paragraph(40, 60, f"Issue {version}. {PROSE}")
    for number in range(SCANS[version]):
        scan = Sheet(SIZE).paragraph(40, 60, f"The {('red', 'blue', 'green')[number]} valve stays shut.", size=16)
        sheet.next_page(SIZE).picture(0, 0, *SIZE, scan.png(100))
    return sheet.pdf()


def outcome(answer):
    return getattr(answer, "outcome", None) or type(answer).__name__.removeprefix("Document").lower()


class Runtime:
    def arrival(self, version, document_id=ID, blob=None, **metadata):
        data = pdf(version)
        return DocumentArrived(
            arrival_id=uuid.uuid4().hex,
            document_id=document_id,
            name=NAME,
            blob=blob or self.store.put(snapshot_key(document_id, describe("", data).sha256), data),
            arrived_at=datetime.now(UTC),
            metadata=Metadata(**metadata),
            readings=[Reading(ocr="never")],
        )

    def send(self, version, **fields):
        return self.arrive(self.arrival(version, **fields))

    def action(self, action, actor="ana", document_id=ID, **fields):
        ids = {"action_id": uuid.uuid4().hex, "document_id": document_id}
        return OperatorAction(**ids, action=action, actor=actor, at=datetime.now(UTC), **fields)

    def act(self, action, **fields):
        """The answer. `last` is the action."""
        self.last = self.action(action, **fields)
        return self.carry_out(self.last)

    def record(self, document_id=ID):
        return self.catalog.read(document_id)

    def standing(self):
        """The ledger's states but `replaced`, and the pages of the parts that it lists."""
        with self.ledger().reading() as connection:
            states = [row.state for row in connection.execute(tables.verdicts.select()) if row.state != "replaced"]
            return sorted(states), sorted(row.page for row in connection.execute(tables.parts.select()))


class Folder(Runtime):
    replaces = True

    def __init__(self, root):
        self.root = root
        self.restart()

    def restart(self, policy=POLICY):
        self.runtime = FolderRuntime(self.root, Settings(), policy, workers=1, fork=True)
        self.catalog, self.store = self.runtime.catalog, self.runtime.store

    def arrive(self, arrival, force=False):
        parsed = list(self.runtime.parse([arrival], force=force))
        return next(each.outcome for each in parsed if each.document_id == arrival.document_id)

    def carry_out(self, action):
        return self.runtime.act(action)

    def replay(self):
        for entry in self.record().entries[:1]:
            sent = {"arrival_id": uuid.uuid4().hex, "readings": entry.sent_readings or entry.job.arrival.readings}
            arrival = entry.job.arrival.model_copy(update=sent, deep=True)
            arrival.metadata.access = entry.sent_access
            return self.arrive(arrival, force=True)
        return None

    def published(self):
        found = [Document.decode(path.read_bytes()) for path in (self.root / "accepted").glob("*.json")]
        return {document.document_id: document for document in found}

    def ledger(self):
        (self.root / "accepted").mkdir(exist_ok=True)
        return FolderLedger(self.root, Policy(review_sample=0))

    def stored(self):
        self.ledger().engine.dispose()
        paths = [path for path in self.root.rglob("*") if path.is_file()]
        return b" ".join(bytes(path.relative_to(self.root)) + b" " + path.read_bytes() for path in paths)


class Bucket:
    """What the stages use of `S3Store`."""

    bucket = "pagegate"

    def __init__(self):
        self.objects = {}

    def get_tagged(self, ref, limit=math.inf):
        if ref.key not in self.objects:
            raise BlobMissingError(f"{ref.key} cannot be read")
        return self.objects[ref.key], describe("", self.objects[ref.key]).sha256

    def get(self, ref, limit=math.inf):
        return verified(ref, self.get_tagged(ref)[0])

    def tag(self, ref):
        return self.get_tagged(ref)[1]

    def put(self, key, data):
        self.objects[key] = data
        return describe(key, data)

    def swap(self, key, data, tag):
        if tag != (describe("", self.objects[key]).sha256 if key in self.objects else None):
            raise ChangedMeanwhileError(key)
        self.objects[key] = data

    def keys(self, prefix):
        return [(key, datetime.now(UTC)) for key in self.objects if key.startswith(prefix)]

    def delete(self, key):
        self.objects.pop(key, None)


class Stream(Runtime):
    replaces = False

    def __init__(self, root):
        self.store, self.codec, self.settings = Bucket(), Codec(), Settings()
        self.catalog, self._ledger = Catalog(self.store), Ledger(f"sqlite:///{root}/ledger.sqlite")
        self.topics, self.queue, self.clock = defaultdict(list), deque(), itertools.count(1_800_000_000_000)
        self.stalled = False
        """While it is set, events are sent and not worked."""
        self._joining, self._gated, self._unprojected = defaultdict(dict), [], []
        self.restart()

    def restart(self, policy=POLICY, losing=0):
        """The gate's transaction for its last `losing` events has failed, so it works them again."""
        context = make_context(self.settings, policy, self.store)
        self.resources = StageResources(self.settings, context, self.store, self.codec, self.catalog)
        lost, self._gated = self._gated[len(self._gated) - losing :] if losing else [], []
        for _, outputs in lost:
            for topic, event in outputs:
                self.topics[topic] = [each for each in self.topics[topic] if each is not event]
        self.queue += [incoming for incoming, _ in lost]
        self.work()
        self._gated = []

    def produce(self, topic, event, time=None):
        value, headers = self.codec.encode(event)
        self.topics[topic].append(event := self.codec.decode(value, headers))
        if topic not in (*topology.VERDICTS, topology.REQUESTS):
            offset = next(self.clock) - 1_800_000_000_000
            stamp = time or next(self.clock)
            self.queue.append(Incoming(self.settings.topic(topic), 0, offset, stamp, None, value, headers))
        self._unprojected.append(event)
        return topic, event

    def work(self, reorder=lambda queue: None):
        while self.queue and not self.stalled:
            reorder(self.queue)
            topic = (incoming := self.queue.popleft()).topic.removeprefix("pagegate.")
            outputs = self._outputs(topic, incoming)
            sent = [
                self.produce(each.topic.removeprefix("pagegate."), self.codec.decode(each.value)) for each in outputs
            ]
            if topic in topology.STAGES["gate"].inputs:
                # A transaction whose outputs another stage has read cannot have failed.
                final = all(name in (*topology.VERDICTS, topology.REQUESTS) for name, _ in sent)
                self._gated = [*self._gated, (incoming, sent)] if final else []

    def _outputs(self, topic, incoming):
        stage = next(stage for stage in topology.STAGES.values() if topic in stage.inputs)
        if stage.unit == "page":
            return pages.work(stage.name, self.resources, incoming)
        if stage.name != "reconcile":
            module = actions if topic == topology.ACTIONS else intake if stage.name == "classify" else verdicts
            return module.work(self.resources, incoming)
        sent: PageEvent = self.codec.decode(incoming.value)
        arrived = self._joining[sent.run.run_id]
        if sent.page:
            arrived[sent.page] = sent.content.blob or pages.store_page(self.resources, sent, sent.content.inline)
        complete = len(arrived) == sent.job.page_count and (sent.page or not arrived)
        return [join._assemble(self.resources, sent, arrived)] if complete else []

    def answer(self, request):
        found = [each for topic in topology.VERDICTS for each in self.topics[topic] if request_id(each) == request]
        assert len(found) == 1 or self.stalled, [(outcome(each), getattr(each, "cause", None)) for each in found]
        return found[0] if found else None

    def _request(self, topic, event, request, time=None):
        self.produce(topic, event, time)
        self.work()
        return self.answer(request)

    def arrive(self, arrival, time=None):
        answer = self._request(topology.ARRIVED, arrival, arrival.arrival_id, time)
        return answer and outcome(answer)

    def carry_out(self, action, time=None):
        return self._request(topology.ACTIONS, action, action.action_id, time)

    def replay(self, stage="layout"):
        for entry in self.record().entries[::-1]:
            request = rerun_of(entry, uuid.uuid4().hex, "replay", datetime.now(UTC), stage)
            answer = self._request(topology.RERUN, request, request.run.run_id)
        return outcome(answer) if self.record().entries else None

    def expire(self):
        """Retention passes, and the accepted topic is compacted."""
        assert topology.TOPICS[topology.ACCEPTED]["cleanup.policy"] == "compact"
        last = {event.document_id: event for event in self.topics[topology.ACCEPTED]}
        self.topics, self._gated = defaultdict(list, {topology.ACCEPTED: list(last.values())}), []

    def published(self):
        """What a subscriber ends with that starts now."""
        last = {event.document_id: event for event in self.topics[topology.ACCEPTED]}
        return {name: event.document for name, event in last.items() if isinstance(event, DocumentAccepted)}

    def ledger(self):
        projection = Projection(self.store, lambda names: map(self.catalog.read, names), 0)
        events, self._unprojected = filter(has_row, self._unprojected), []
        with self._ledger.writing() as connection:
            projection.write(connection, projection.rows(events))
        return self._ledger

    def stored(self):
        with self.ledger().reading() as connection:
            rows = [connection.execute(table.select()).all() for table in tables.metadata.sorted_tables]
            text = str([tuple(row) for table in rows for row in table])
        return b" ".join([text.encode(), *(key.encode() + data for key, data in self.store.objects.items())])
