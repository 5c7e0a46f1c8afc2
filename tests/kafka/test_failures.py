"""Bad pages, bad events and bad workers, on a real broker. docs/guarantees.md says what each test stands for."""

import json
import os
import signal
import time
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest
from confluent_kafka import OFFSET_END, TopicPartition
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource
from pdfs import PROSE, Sheet
from stack import eventually

from pagegate.connectors.kafka import clients
from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.schemas.events import DocumentAccepted, DocumentArrived, DocumentQuarantined
from pagegate.schemas.options import Metadata
from pagegate.streams import topology
from pagegate.streams.kafka import diagnostics
from pagegate.streams.kafka.client import request_id
from pagegate.streams.kafka.meter import Meter
from pagegate.streams.kafka.stalls import current_stalls
from pagegate.streams.kafka.worker.commit import Ownership
from pagegate.streams.kafka.worker.handlers import MOST_DEATHS

SABOTAGE = Path(__file__).with_name("sabotage")


def pages(count=1):
    sheet = Sheet().paragraph(72, 130, PROSE)
    for number in range(1, count):
        sheet.next_page().paragraph(72, 130 + 11 * number, f"Sheet {number}. {PROSE}")
    return sheet


class Stream:
    """A deployment whose layout and reconcile workers each test starts for itself, and can sabotage."""

    def __init__(self, deployment):
        self.__dict__.update(vars(deployment), verdict=deployment.verdict, deployment=deployment)

    def start(self, *stages, wait=True, **settings):
        env = {f"PAGEGATE_{name.upper()}": str(value) for name, value in settings.items()}
        path = os.pathsep.join(filter(None, [str(SABOTAGE), os.environ.get("PYTHONPATH")]))
        return self.deployment.start(*stages, wait=wait, PYTHONPATH=path, SABOTAGE=str(self.folder), **env)

    def submit(self, sheet, document_id=None, **labels):
        return self.deployment.submit(sheet, document_id, Metadata(labels=labels), ocr="never")

    def tries(self, arrival):
        mark = self.folder / f"{arrival.arrival_id}.tries"
        return len(mark.read_text()) if mark.exists() else 0

    def release(self, arrival):
        (self.folder / f"{arrival.arrival_id}.go").touch()

    def verdicts(self, arrival):
        return [each for each in self.deployment.everything() if request_id(each) == arrival.arrival_id]

    def accepts(self, arrival):
        return isinstance(self.verdict(arrival), DocumentAccepted)

    def first_reason(self, arrival):
        reason = self.verdict(arrival).reasons[0]
        return reason.code, reason.page


@pytest.fixture(scope="module")
def steady(deploy):
    deployment = deploy(PAGEGATE_SESSION_SECONDS="3")
    deployment.start("classify", "extract", "gate")
    return deployment


@pytest.fixture
def stream(steady):
    yield Stream(steady)
    for process in steady.processes[1:]:
        process.send_signal(signal.SIGCONT)
        process.terminate()
    for process in steady.processes[1:]:
        process.wait()


def test_a_page_that_crashes_hangs_or_swells_costs_only_its_own_document(stream):
    stream.start("layout", "reconcile", page_seconds=4, page_memory_mb=600, session_seconds=30)
    codes = {"crash": "page_crashed", "raise": "page_crashed", "hold": "page_timeout", "swell": "page_memory"}
    bad = {what: stream.submit(pages(2), layout=f"{what}:2") for what in codes}
    unjoinable = stream.submit(pages(2), reconcile="crash")
    unlucky, good = stream.submit(pages(), layout="crash-once"), stream.submit(pages())

    for what, arrival in bad.items():
        assert stream.first_reason(arrival) == (codes[what], 2)
        assert stream.tries(arrival) == 2
        assert stream.client.document(stream.verdict(arrival)).elements[0].page == 1
    assert (stream.verdict(unjoinable).stage, *stream.first_reason(unjoinable)) == ("reconcile", "page_crashed", None)
    assert stream.accepts(unlucky)
    assert stream.accepts(good)


def test_a_page_that_kills_the_whole_worker_is_quarantined(stream):
    stream.start("reconcile")
    before, killer, after = (stream.submit(pages(), layout=what) for what in ("", "kill-worker", ""))

    def kills_a_worker():
        worker = stream.start("layout", wait=False, session_seconds=2)
        eventually(lambda: worker.poll() or killer.arrival_id in map(request_id, stream.deployment.read()))
        return worker.poll() == -signal.SIGKILL

    assert next(deaths for deaths in range(MOST_DEATHS + 2) if not kills_a_worker()) > 1
    assert stream.first_reason(killer) == ("page_crashed", 1)
    assert stream.accepts(before)
    assert stream.accepts(after)


def test_a_broken_stage_pauses_and_quarantines_nothing(stream):
    worker = stream.start("layout", "reconcile")
    (stream.folder / "broken").touch()
    arrivals = [stream.submit(pages()) for _ in range(3)]
    eventually(lambda: "layout is paused" in worker.log.read_text() and current_stalls(stream.settings))
    ledger = {"PAGEGATE_LEDGER_URL": f"sqlite:///{stream.folder}/ledger.db"}
    alerts = json.loads(stream.deployment.command("status", "--json", **ledger).stdout)["alerts"]
    assert ("stage_paused", "layout") in [(alert["kind"], alert.get("stage")) for alert in alerts]
    with pytest.raises(PagegateError, match="layout is paused: it fails on a known good page"):
        diagnostics.stalls(stream.settings)
    (stream.folder / "broken").unlink()

    assert all(map(stream.accepts, arrivals))


def test_a_worker_that_wakes_up_late_adds_no_verdict(stream):
    sleeper = stream.start("layout", "reconcile")
    arrival = stream.submit(pages(), reconcile="hold")
    eventually(lambda: stream.tries(arrival))
    sleeper.send_signal(signal.SIGSTOP)
    stream.release(arrival)
    other = stream.start("layout", "reconcile")
    assert stream.accepts(arrival)

    other.terminate()
    sleeper.send_signal(signal.SIGCONT)
    other.wait()
    assert stream.accepts(stream.submit(pages()))
    assembled = stream.deployment.everything(topology.STAGES["gate"].topic)
    assert [each.job.arrival.arrival_id for each in assembled].count(arrival.arrival_id) == 1
    assert len(stream.verdicts(arrival)) == 1


def test_the_broker_refuses_the_commit_of_an_earlier_generation(stream):
    """The sleeper above may notice in time that it has lost its place. This one never does."""
    settings, held = stream.settings, []
    topic, output = settings.topic(topology.STAGES["ocr"].topic), settings.topic(topology.STAGES["tables"].topic)
    producer, consumer = clients.producer(settings, transactional_id="late"), clients.consumer(settings, "late")
    producer.init_transactions(60)
    consumer.subscribe(
        [topic],
        on_assign=lambda _, partitions: held.append(
            Ownership(consumer, producer, partitions, 60, Meter("test", bool, bool))
        ),
    )
    eventually(lambda: consumer.poll(0.1) or held)
    consumer.close()

    event = Incoming(topic, 0, 0, 0, None, b"", {})
    arrival = stream.submit(b"")
    held[0].start(event, "", 1)
    held[0].finish(event, [stream.client.codec.record(output, "key", arrival)])
    with pytest.raises(clients.KafkaException, match=r"UNKNOWN_MEMBER_ID|ILLEGAL_GENERATION"):
        held[0].commit()
    producer.flush()
    producer.abort_transaction(60)
    assert stream.deployment.everything(topology.STAGES["tables"].topic) == []


def test_the_join_is_restored_by_the_next_worker(stream):
    joiner, _ = stream.start("reconcile"), stream.start("layout")
    stream.start("layout")
    arrival = stream.submit(pages(6), "restored", layout="hold:6")
    eventually(
        lambda: [each for each in stream.deployment.everything(topology.JOIN_STATE) if _is_page_of(each, arrival)]
    )
    joiner.kill()
    stream.start("reconcile")
    stream.release(arrival)

    document = stream.client.document(stream.verdict(arrival))
    assert document.status == "accepted"
    assert [element.page for element in document.elements] == [1, 2, 3, 4, 5, 6]


def _is_page_of(event, arrival):
    return event.job.arrival.arrival_id == arrival.arrival_id and event.page and event.content.inline is None


def test_a_backlog_deeper_than_the_deadline_quarantines_nothing(stream):
    stream.start("reconcile", join_seconds=0.2)
    arrival = stream.submit(pages(2), layout="hold:2")
    time.sleep(2)  # Ten deadlines in the queue, and as many again in the stage.
    stream.start("layout")
    eventually(lambda: stream.tries(arrival))
    time.sleep(2)
    stream.release(arrival)

    assert stream.accepts(arrival)


def test_a_page_past_the_deadline_gives_one_verdict_even_if_it_comes_later(stream):
    arrival, topic = stream.submit(pages()), topology.STAGES["layout"].topic
    [page] = eventually(lambda: [each for each in stream.deployment.everything(topic) if each.job.arrival == arrival])
    admin = clients.admin(stream.settings)
    everything = [TopicPartition(stream.settings.topic(topic), number, OFFSET_END) for number in (0, 1)]
    for deletion in admin.delete_records(everything).values():  # as retention would
        deletion.result()
    joiner = stream.start("reconcile", join_seconds=1)
    assert stream.first_reason(arrival) == ("page_missing", 1)

    joiner.terminate()
    joiner.wait()
    with stream.client:
        stream.client.send(topic, "late", page)
    stream.start("layout", "reconcile")
    later = [stream.submit(pages()) for _ in range(6)]
    assert all(map(stream.accepts, later))
    assert len(stream.verdicts(arrival)) == 1


def test_a_file_of_another_source_passes_a_backlog_and_is_not_read_twice(stream):
    bulk = [stream.submit(pages(), layout="hold" * (number > 0)) for number in range(12)]
    single = stream.deployment.submit(pages(), metadata=Metadata(producer="desk"), ocr="never")
    topic = topology.STAGES["layout"].topic
    eventually(lambda: single in [each.job.arrival for each in stream.deployment.everything(topic)])
    stream.start("reconcile")
    worker = stream.start("layout")
    assert stream.accepts(single)
    assert sum(stream.tries(arrival) > 0 for arrival in bulk) < 4

    worker.kill()
    for arrival in bulk:
        stream.release(arrival)
    stream.start("layout")
    assert all(map(stream.accepts, bulk))
    sent = [each.job.arrival for each in stream.deployment.everything(topology.STAGES["reconcile"].topic)]
    assert [sent.count(arrival) for arrival in (single, *bulk)] == [2] * 13


def test_actions_do_not_restart_the_gates_child(stream):
    def children():
        return {child.pid for child in psutil.Process(stream.processes[0].pid).children()}

    before = children()
    for _ in range(3):
        stream.deployment.act("withdraw", "never-sent")
    assert children() <= before


def test_an_event_that_alone_is_refused_is_set_aside_and_named(stream):
    stream.start("layout", "reconcile")
    refused = stream.submit(pages(), layout="refuse")
    eventually(lambda: stream.tries(refused) > 2)
    assert all(map(stream.accepts, [stream.submit(pages()) for _ in range(4)]))
    [stall] = eventually(lambda: current_stalls(stream.settings))
    assert (stall.kind, stall.stage) == ("events_set_aside", "layout") and "AccessDenied" in stall.message

    stream.release(refused)
    assert stream.accepts(refused)
    eventually(lambda: not current_stalls(stream.settings))


def test_an_event_that_is_refused_for_good_gets_a_verdict_once_others_pass(stream):
    stream.start("reconcile")
    stream.start("layout", join_seconds=0.1)
    refused = stream.submit(pages(), layout="refuse")
    eventually(lambda: stream.tries(refused) > 4)
    assert stream.verdicts(refused) == []

    eventually(lambda: stream.accepts(stream.submit(pages())) and stream.verdicts(refused))
    assert "AccessDenied" in stream.verdict(refused).reasons[0].message


def test_sigterm_ends_a_worker_and_its_children_and_another_takes_over(stream):
    worker = stream.start("layout", "reconcile")
    arrival = stream.submit(pages(), layout="hold")
    eventually(lambda: stream.tries(arrival))
    children = psutil.Process(worker.pid).children()
    worker.terminate()
    assert worker.wait(60) == 0
    assert not any(child.is_running() for child in children)

    stream.release(arrival)
    stream.start("layout", "reconcile")
    assert stream.accepts(arrival)


def test_a_slow_page_holds_up_nothing_and_its_version_yields_to_a_newer_one(stream):
    worker = stream.start("layout", "reconcile")
    older = stream.submit(pages(2), "manual", layout="hold:1")
    eventually(lambda: stream.tries(older))
    newer, others = stream.submit(pages(1), "manual"), [stream.submit(pages()) for _ in range(4)]
    assert all(map(stream.accepts, [newer, *others]))

    worker.terminate()  # What finished behind the slow page must not be done again.
    worker.wait()
    stream.release(older)
    stream.start("layout", "reconcile")
    assert stream.verdict(older).outcome == "superseded"
    sent = [each.job.arrival.arrival_id for each in stream.deployment.everything(topology.STAGES["reconcile"].topic)]
    assert [sent.count(arrival.arrival_id) for arrival in others] == [2] * 4


def test_a_purge_of_a_document_in_flight_spares_its_next_arrival(stream):
    first = stream.submit(data := pages().pdf(), "purged")
    eventually(
        lambda: "purged" in [each.job.arrival.document_id for each in stream.deployment.everything("pages.layout")]
    )
    stream.deployment.act("withdraw", "purged", purge=True)
    second = stream.submit(data, "purged", layout="hold")
    stream.start("reconcile")
    stream.start("layout")
    assert stream.verdict(first).outcome == "withdrawn"

    stream.release(second)
    assert stream.client.store.get(stream.verdict(second).document.source.blob) == data


def test_a_short_document_passes_a_long_one(stream):
    long, short = stream.submit(pages(80)), stream.submit(pages())
    topic = topology.STAGES["layout"].topic
    eventually(lambda: len(stream.deployment.everything(topic + topology.BULK)) >= 72)
    eventually(
        lambda: short.arrival_id in [each.job.arrival.arrival_id for each in stream.deployment.everything(topic)]
    )
    stream.start("layout", "reconcile")

    assert stream.verdict(short).decided_at < stream.verdict(long).decided_at


@pytest.mark.parametrize(
    "value", [b"", b'{"name": "a.pdf"}', b"\0\0\0\0\1\xff\xff", b"\0\0\0\3\xe8abc", bytes(600_000)], ids=len
)
def test_an_undecodable_event_is_dead_lettered_as_it_came(stream, value):
    producer = clients.producer(stream.settings)
    Outgoing(stream.settings.topic(topology.ARRIVED), None, value).send(producer)
    producer.flush()

    def original(event):
        kept = getattr(event, "original", None)
        return kept and (stream.client.store.get(kept.blob) if kept.blob else kept.inline)

    letter = stream.deployment.event(lambda event: original(event) == value)
    assert (letter.stage, letter.reasons[0].code) == ("classify", "undecodable_event")
    assert letter.origin.startswith(stream.settings.topic(topology.ARRIVED))


def test_a_reference_that_leads_nowhere_is_quarantined_and_blocks_nothing(stream):
    stream.start("reconcile")
    real = stream.client.store.put("incoming/real.pdf", pages().pdf())
    blobs = [BlobRef(key=key) for key in ("incoming/absent.pdf", "", "a/../b", "a//b", "/", "x" * 3000, "nul\0")]
    blobs += [real.model_copy(update={"sha256": "0" * 64}), BlobRef(key=real.key, bucket="not-allowed")]
    with stream.client:
        for number, blob in enumerate(blobs):
            name = f"nowhere-{number}"
            now = datetime.now(UTC)
            stream.client.announce(
                DocumentArrived(arrival_id=name, document_id=name, name=name, blob=blob, arrived_at=now)
            )

    for number in range(len(blobs)):
        assert isinstance(stream.verdict(f"nowhere-{number}"), DocumentQuarantined)
        assert stream.first_reason(f"nowhere-{number}") == ("source_missing", None)


def test_a_topic_that_takes_no_writes_is_not_blamed_on_the_document(stream):
    admin, topic = clients.admin(stream.settings), stream.settings.topic(topology.STAGES["gate"].topic)

    def limit_messages(size):
        entry = ConfigEntry("max.message.bytes", str(size), incremental_operation=AlterConfigOpType.SET)
        for change in admin.incremental_alter_configs(
            [ConfigResource("topic", topic, incremental_configs=[entry])]
        ).values():
            change.result()

    worker = stream.start("layout", "reconcile")
    limit_messages(100)
    arrival = stream.submit(pages(), reconcile="count")
    eventually(lambda: stream.tries(arrival) > MOST_DEATHS + 1)
    limit_messages(1 << 20)

    assert stream.accepts(arrival)
    assert worker.poll() is None
