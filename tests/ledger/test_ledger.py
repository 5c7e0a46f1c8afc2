import itertools
import uuid
from datetime import UTC, date, datetime, timedelta
from random import Random

import pytest
import servers
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from pagegate.connectors.ledger import figures, queue, tables
from pagegate.connectors.ledger.database import Ledger
from pagegate.connectors.ledger.projection import Projection
from pagegate.connectors.ledger.queue import Filter
from pagegate.connectors.ledger.rows import has_row, key
from pagegate.connectors.store.folder import FolderStore
from pagegate.lifecycle import ActionReceived, Documents, RunFinished, apply
from pagegate.schemas import events
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.schemas.catalog import Record
from pagegate.schemas.document import BBox, Document, Element, Fingerprint, Page, Revisions, Source
from pagegate.schemas.options import Metadata
from pagegate.schemas.policy import Costs, Policy
from pagegate.schemas.reasons import Reason
from pagegate.schemas.trace import Trace

START = datetime(2030, 6, 15, 8, tzinfo=UTC)


class Stream:
    """Puts results and actions through the lifecycle, a second apart, and keeps the events."""

    def __init__(self, ledger, folder):
        self.ledger, self.store, self.events, self.records = ledger, FolderStore(folder), [], {}
        self.times = (START + timedelta(seconds=n) for n in itertools.count())

    def verdict(self, name, *codes, version="1", rerun=None, pages=("born_digital",), source="erp", parser="1", wait=2):
        at, version = next(self.times), f"{key(name)}-{version}"
        box = BBox(normalized=[0, 0, 1, 1], pdf_points=[0, 0, 1, 1])
        document = Document(
            document_id=name,
            document_version_id=version,
            status="quarantined" if codes else "accepted",
            reasons=[Reason(code=code, message="It is wrong.") for code in codes],
            source=Source(name=name, producer=source, sha256=""),
            revisions=Revisions(parser=parser, policy=""),
            fingerprint=Fingerprint(tables=1),
            pages=[Page(page=1, page_type=each, width=1, height=1, trace=Trace(timings={"ocr": 18})) for each in pages],
            elements=[Element(element_id="e", type="paragraph", order=0, text="A", searchable=True, page=1, bbox=box)],
        )
        arrival = events.DocumentArrived(
            arrival_id=uuid.uuid4().hex,
            document_id=name,
            name=f"{name}.pdf",
            blob=BlobRef(key=""),
            arrived_at=at - timedelta(seconds=wait),
            metadata=Metadata(producer=source),
        )
        run = events.Run(run_id=arrival.arrival_id, order=[int(at.timestamp() * 1000)], input_id=version)
        job = events.Job(arrival=arrival, document_version_id=version, sha256=version, snapshot=arrival.blob)
        return self.apply(name, RunFinished(*((rerun.run, rerun.job) if rerun else (run, job)), document, at))

    def act(self, action, verdict, **fields):
        fields |= {"document_id": verdict.document_id or verdict.origin, "action_id": uuid.uuid4().hex}
        fields["arrival_id"] = verdict.arrival and verdict.arrival.arrival_id
        sent = self.add(events.OperatorAction(action=action, actor="ops", at=next(self.times), **fields))
        return self.apply(
            sent.document_id, ActionReceived(sent, [int(sent.at.timestamp() * 1000)], "run", next(self.times))
        )

    def apply(self, name, event):
        transition = apply(self.record(name), event, Documents(self.store))
        self.records[name] = transition.record
        self.events += filter(has_row, transition.events)
        return transition.events[0]

    def record(self, name):
        return self.records.get(name, Record(document_id=name))

    def add(self, event):
        self.events.append(event)
        return event

    def project(self, batches=None, sample=0):
        projection = Projection(self.store, lambda names: map(self.record, names), sample)
        for batch in batches or [self.events]:
            with self.ledger.writing() as connection:
                projection.write(connection, projection.rows(batch))

    def ask(self, question, *arguments):
        with self.ledger.reading() as connection:
            return question(connection, *arguments)

    def states(self):
        rows = self.ask(lambda connection: connection.execute(tables.verdicts.select().order_by("decided_at")).all())
        return [f"{row.name} {row.state}{'' if row.latest else ' (earlier)'}" for row in rows]


@pytest.fixture
def stream(ledger, tmp_path):
    return Stream(ledger, tmp_path)


def test_the_migrations_make_the_tables_that_the_code_expects(ledger):
    with Ledger(ledger.engine.url).reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_states_do_not_depend_on_the_order_or_the_number_of_readings(stream):
    stream.act("approve", stream.verdict("approved", "text_lost"))
    stream.verdict("again", "text_lost", rerun=stream.act("retry", stream.verdict("again", "text_lost")))
    stream.act("retry", stream.verdict("waiting", "text_lost"))
    stream.act("request_original", stream.verdict("asked", "truncated"))
    stream.act("exclude", stream.verdict("excluded", "malware"))
    stream.act("confirm", stream.verdict("refused", "encrypted"))
    stream.verdict("mended", "truncated"), stream.verdict("mended", version="2")
    stream.verdict("spoilt"), stream.verdict("spoilt", "truncated", version="2")
    stream.act("withdraw", stream.verdict("gone"), purge=True)
    letter = events.DocumentQuarantined(
        stage="classify",
        reasons=[Reason(code="undecodable_event", message="?")],
        decided_at=next(stream.times),
        origin="t/0/7",
    )
    stream.act("exclude", stream.add(letter))
    stream.project([[event] for event in Random(1).sample(stream.events * 2, 2 * len(stream.events))])
    assert stream.states() == [
        "approved.pdf replaced (earlier)",
        "approved.pdf accepted",
        "again.pdf replaced (earlier)",
        "again.pdf quarantined",
        "waiting.pdf pending",
        "asked.pdf requested",
        "excluded.pdf excluded",
        "refused.pdf quarantined",
        "mended.pdf replaced (earlier)",
        "mended.pdf accepted",
        "spoilt.pdf accepted (earlier)",
        "spoilt.pdf quarantined",
        "purged withdrawn",
        "event at t/0/7 excluded",
    ]


def test_a_share_of_the_accepted_waits_until_someone_has_looked(stream):
    verdicts = [stream.verdict(f"d{number}") for number in range(200)]
    stream.project(sample=0.1)
    drawn = stream.ask(queue.listed, Filter(state="sample"))
    assert 10 <= len(drawn) <= 30
    stream.act("confirm", next(each for each in verdicts if each.document_id == drawn[0].document_id))
    stream.project(sample=0.1)
    assert stream.ask(queue.listed, Filter(state="sample")) == drawn[1:]


def test_lists_filter_by_any_reason_by_source_and_by_name(stream):
    stream.verdict("100%", "text_lost", "box_off_ink")
    stream.verdict("Насос", "box_off_ink", source="scans")
    stream.verdict("zero\0byte" + Random(1).randbytes(4000).hex(), "text_altered")
    stream.project()

    def names(**wanted):
        return [row.name[:5] for row in stream.ask(queue.listed, Filter(**wanted))]

    assert names(reason="box_off_ink") == ["Насос", "100%."]
    assert (names(source="scans"), names(search="насос"), names(search="%")) == (["Насос"], ["Насос"], ["100%."])
    assert names(search="ZERO") == ["zero\ufffd"]
    facets = stream.ask(queue.facets, Filter(source="erp"))
    assert facets.reasons == {"text_lost": 1, "box_off_ink": 1, "text_altered": 1}
    assert facets.sources == {"erp": 2, "scans": 1}


def test_the_figures_of_a_source(stream):
    for number in range(3):
        stream.verdict(f"d{number}", wait=number + 1)
    held = stream.verdict("scan", "doubtful_token", pages=("scanned", "hybrid"), wait=40)
    stream.act("approve", held, review_seconds=90)
    stream.project()
    [erp] = stream.ask(figures.by_source, Costs(cpu_hour=2, review_hour=40), START.date())
    assert (erp.documents, erp.pages, erp.pages_by_route["scanned"]) == (4, 5, 1)
    assert (erp.ocr_rate, erp.tables_per_page, erp.quarantine_share, erp.review_minutes) == (0.4, 0.8, 0.25, 1.5)
    assert erp.cost_per_accepted_page == pytest.approx((90 * 2 + 90 * 40) / 3600 / 5)
    assert (erp.median_seconds, erp.p95_seconds) == (2, 40)
    assert stream.ask(figures.by_source, Costs(), date(2030, 6, 16)) == []


def test_alerts_come_with_a_step_in_ocr_a_new_parser_and_a_passed_date(stream):
    def alerts(policy):
        stream.project()
        found = stream.ask(figures.alerts, policy, stream.ask(figures.by_source, Costs(), START.date()), START.date())
        return [(alert.kind, alert.source) for alert in found]

    for number in range(40):
        stream.verdict(f"d{number}", pages=("scanned" if number % 5 == 0 else "born_digital",))
    assert alerts(Policy(review_by=START.date())) == []
    for number in range(12):
        stream.verdict(f"s{number}", pages=("scanned",), parser="2")
    policy = Policy(sources={"erp": {"review_by": "2030-06-14"}})
    assert alerts(policy) == [("ocr_rate", "erp"), ("parser_revision", None), ("review_date", "erp")]


def test_a_database_that_is_down_is_named_without_its_password():
    with pytest.raises(PagegateError, match=r"The ledger at postgresql://ops:\*\*\*@") as raised:
        Ledger(f"postgresql://ops:hunter2@127.0.0.1:{servers.free_port()}/ledger")
    assert "hunter2" not in str(raised.value)
