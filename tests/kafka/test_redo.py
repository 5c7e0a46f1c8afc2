"""A document's record is written before the transaction, which may fail. Then the gate reads the same events again."""

import itertools
import uuid
from datetime import UTC, datetime

import pytest
from pdfs import PROSE, Sheet

from pagegate.connectors.kafka.records import Incoming
from pagegate.lifecycle.runs import input_id
from pagegate.processors.classify import classify
from pagegate.schemas.events import DocumentArrived, DocumentAssembled, OperatorAction, Payload, Run
from pagegate.schemas.options import Metadata
from pagegate.schemas.policy import Policy
from pagegate.streams.kafka.stages import actions, verdicts
from pagegate.streams.kafka.stages.resources import StageResources


@pytest.fixture(scope="module")
def resources(deploy):
    return StageResources.open(deploy().settings, Policy())


@pytest.fixture
def events(resources, pipeline):
    """Makes a new document's events by name, as the gate gets them. They rank in the order of this table."""
    table = ["v1", "access", "v2 held", "v3", "v3 again", "withdraw", "approve", "exclude"]
    read = {name: Sheet().paragraph(72, 130, f"Issue {name[:2]}. {PROSE}").pdf() for name in table if name[0] == "v"}
    read = {name: (data, pipeline.parse(data)) for name, data in read.items()}

    def event(document_id, name):
        time, now = table.index(name), datetime.now(UTC)
        if name in read:
            data, document = read[name]
            metadata = Metadata(access=["all"], valid_until="2001-01-01" if "held" in name else None)
            blob = resources.store.put(f"incoming/{document_id}/{time}", data)
            arrival = DocumentArrived(
                arrival_id=name, document_id=document_id, name="a", blob=blob, arrived_at=now, metadata=metadata
            )
            job = classify(arrival, resources.context)
            run = Run(run_id=name, order=[time, 0], input_id=input_id(job.document_version_id, arrival))
            work, sent = (
                verdicts.work,
                DocumentAssembled(run=run, job=job, document=Payload(inline=document.model_dump_json().encode())),
            )
        else:
            kind = {"access": "change_access"}.get(name, name)
            work, sent = (
                actions.work,
                OperatorAction(
                    action_id=name, action=kind, actor="ops", at=now, document_id=document_id, access=["few"]
                ),
            )
        incoming = Incoming("topic", 0, 0, time, None, *resources.codec.encode(sent))
        return lambda: work(resources, incoming)

    def events(names):
        document_id = uuid.uuid4().hex
        return [event(document_id, name) for name in names]

    return events


def held_by_subscriber(resources, work):
    """The words and rights that a subscriber ends with, if it reads the outputs of this work."""
    holding = None
    for output in [output for each in work for output in each()]:
        if output.topic.endswith("accepted"):
            document = getattr(resources.codec.decode(output.value), "document", None)
            holding = document and (document.elements[0].text[:8], *document.metadata.access)
    return holding


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["v1", "v2 held", "v3"], ("Issue v3", "all")),
        (["v1", "v2 held"], ("Issue v1", "all")),
        (["v1", "access", "v3"], ("Issue v3", "few")),
        (["v3", "v3 again", "v1"], ("Issue v3", "all")),
        (["v1", "v3", "withdraw"], None),
    ],
)
def test_subscribers_end_the_same_in_every_order_and_after_any_failed_transaction(resources, events, names, expected):
    for finishing in itertools.permutations(names):
        for failed in range(len(names) + 1):
            work = events(finishing)
            for lost in work[:failed]:
                lost()
            assert held_by_subscriber(resources, work) == expected, (finishing, failed)


@pytest.mark.parametrize(
    ("before", "action", "expected"),
    [
        (["v2 held"], "approve", "DocumentAccepted"),
        (["v1"], "exclude", "DocumentWithdrawn"),
        (["v1", "v2 held"], "exclude", "DocumentSkipped"),
    ],
)
def test_an_action_that_is_read_again_gives_the_same_answer(resources, events, before, action, expected):
    *earlier, act = events([*before, action])
    for work in earlier:
        work()
    assert [type(resources.codec.decode(act()[0].value)).__name__ for _ in range(2)] == [expected] * 2


def test_a_stale_write_of_the_record_is_made_again_on_the_new_one(resources):
    document_id, seen = uuid.uuid4().hex, []

    def slow(record):
        seen.append(list(record.versions))
        if len(seen) < 3:
            resources.catalog.update(document_id, lambda other: (other, other.versions.append("other")))
        return record, record.versions.append("slow")

    resources.catalog.update(document_id, slow)
    assert resources.catalog.read(document_id).versions == ["other", "other", "slow"]
