from datetime import UTC, datetime
from unittest.mock import Mock

from confluent_kafka import TopicPartition
from hypothesis import given, settings
from hypothesis import strategies as st

from pagegate.connectors.kafka.codec import Codec
from pagegate.connectors.kafka.records import Incoming
from pagegate.connectors.kafka.trace import source_tag
from pagegate.schemas.base import BlobRef
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.options import Metadata
from pagegate.streams.kafka.worker import inbox as inbox_module
from pagegate.streams.kafka.worker.inbox import Inbox
from pagegate.streams.kafka.worker.progress import MOST_SOURCES, MOST_UNFINISHED, Progress
from pagegate.streams.kafka.worker.sources import UNKNOWN, source_of


def restored(progress, released=False):
    return Progress.restore(progress.offset, progress.metadata(released))


def event_at(offset, topic="pages", value=b""):
    return Incoming(topic, 0, offset, offset, None, value, {})


class Owner:
    """One partition's inbox and progress, used as a worker uses them. `log` has each offset's source."""

    def __init__(self, log, progress):
        self.log, self.progress, self.running = log, progress, []
        self.inbox = Inbox(Mock(), [TopicPartition("pages", 0)])
        self.unread = [offset for offset in log if offset >= progress.offset]

    def read(self):
        event = event_at(self.unread.pop(0))
        (partition := self.inbox.of(event)).read = event.offset
        if self.progress.is_due(event.offset, self.log[event.offset]):
            self.inbox.add(event, self.log[event.offset])
        else:
            self.progress.advance(partition.frontier)

    def start(self):
        if taken := self.inbox.take(lambda event, *more: self.progress.has_room_for(event.offset, *more)):
            event, source = taken
            self.progress.start(event.offset, source)
            self.progress.advance(self.inbox.of(event).frontier)
            self.running.append(event.offset)
        return taken


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(st.sampled_from(["a", "a", "b", "c", UNKNOWN]), min_size=1, max_size=12),
    st.lists(st.sampled_from(["read", "read", "read", "start", "start", "finish", "finish last", "move"]), max_size=60),
)
def test_each_event_finishes_once_in_whatever_order_and_however_often_the_partition_moves(sources, steps):
    log = {3 * place // 2: source for place, source in enumerate(sources)}  # with gaps, as markers leave them
    owner, started, finished = Owner(log, Progress()), [], []
    for step in [*steps, *["read"] * len(log), *["start", "finish"] * len(log)]:
        if step == "move":
            owner = Owner(log, restored(owner.progress))
        elif step == "read" and owner.unread:
            owner.read()
        elif step == "start" and owner.start():
            started.append(owner.running[-1])
        elif step.startswith("finish") and owner.running:
            finished.append(owner.running.pop(0 if step == "finish" else -1))
            owner.progress.finish(finished[-1])
        assert all(offset in finished for offset in log if offset < owner.progress.offset)

    assert sorted(finished) == list(log)
    assert (owner.progress.offset, owner.progress.ahead) == (max(log) + 1, {})
    for early, late in ((early, late) for early in log for late in log if early < late):
        if log[early] == log[late] or UNKNOWN in (log[early], log[late]):
            assert started.index(early) < started.index(late)


def test_sources_take_turns_and_a_newcomer_is_next():
    owner = Owner(dict(enumerate("a" * 500 + "b" * 500 + "c")), Progress())
    for _ in range(1000):
        owner.read()
    assert [owner.start()[1] for _ in range(3)] == ["a", "b", "a"]
    owner.read()
    assert [owner.start()[1] for _ in range(4)] == ["b", "c", "a", "b"]


def test_bulk_work_gets_one_turn_in_four_however_many_sources_have_some():
    inbox = Inbox(Mock(), [TopicPartition("pages", 0), TopicPartition("pages.bulk", 0)])
    for offset in range(30):
        inbox.add(event_at(offset, "pages.bulk"), "abc"[offset // 10])
        inbox.add(event_at(offset), "a")
    taken = [inbox.take(lambda *_: True) for _ in range(16)]
    assert "".join(source.upper() if "bulk" in event.topic else source for event, source in taken) == "aaaAaaaBaaaCaaaA"


def test_the_metadata_fits_the_brokers_limit_whatever_the_number_of_sources():
    first = 10**12
    owner = Owner({first + n: f"{max(n - 300, 0):08x}" for n in range(1000)}, Progress(first))
    while owner.unread:
        owner.read()
    while owner.start():
        assert len(owner.progress.metadata(False)) < 4096
    assert (len(owner.progress.ahead), len(owner.running)) == (MOST_SOURCES, MOST_UNFINISHED)


def test_reading_ahead_pauses_at_its_limit_and_resumes(monkeypatch):
    monkeypatch.setattr(inbox_module, "READ_AHEAD_BYTES", 100_000)
    inbox = Inbox(consumer := Mock(), [TopicPartition("pages", 0)])
    for offset in range(10):
        assert not consumer.pause.called
        inbox.add(event_at(offset, value=bytes(10_000)), "a")
    assert consumer.pause.called and not consumer.resume.called
    assert [inbox.take(lambda *_: True)[0].offset for _ in range(2)] == [0, 1] and consumer.resume.called


def test_an_arrivals_source_is_found_without_a_header_or_a_schema():
    blob, metadata = BlobRef(key="k", sha256="0", size=1, bucket="b"), Metadata(producer="정비")
    arrival = DocumentArrived(
        arrival_id="a", document_id="d", name="n", blob=blob, arrived_at=datetime.now(UTC), metadata=metadata
    )
    assert source_of(event_at(0, value=Codec().encode(arrival)[0]), is_arrival=True) == source_tag("정비".encode())
    assert source_of(event_at(0, value=b"\xff" * 30), is_arrival=True) == source_tag(b"")


def test_progress_that_an_earlier_release_committed_is_read():
    progress = Progress.restore(2, '{"next": 9, "unfinished": [[2, 0]], "released": true}')
    assert [offset for offset in range(2, 11) if progress.is_due(offset, "a")] == [2, 9, 10]


def test_deaths_are_counted_only_when_the_owner_did_not_let_go():
    progress = Progress(5)
    assert not progress.start(5, "a")
    assert not restored(progress, released=True).start(5, "a")

    progress = restored(progress)
    assert progress.start(5, "a")
    assert restored(progress).deaths(5) == 1
    progress.release_unfinished(5)
    assert restored(progress, released=True).deaths(5) == 0


def test_an_unfinished_event_that_retention_removed_does_not_pin_the_offset():
    progress = restored(Progress(next=9, unfinished={2: 0}))
    assert not progress.is_due(7, "a")
    assert progress.offset == 9


def test_an_offset_that_an_operator_set_is_obeyed():
    assert Progress.restore(7, "").offset == Progress.restore(7, "someone's note").offset == 7
