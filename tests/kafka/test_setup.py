"""Topics that another tool has made, and services that are not there yet."""

import pytest
import servers
from confluent_kafka.admin import ConfigResource, NewTopic
from loopback import free_ports, printed
from pdfs import PROSE, Sheet
from stack import eventually

from pagegate.connectors.kafka import clients
from pagegate.schemas.base import PagegateError
from pagegate.streams import topology
from pagegate.streams.kafka.expiry import ExpiryHold
from pagegate.streams.kafka.setup import check_topics, set_up_topics
from pagegate.streams.kafka.stalls import current_stalls


def test_setup_corrects_what_would_give_wrong_results_and_keeps_an_operators_tuning(stack):
    settings = stack.settings.model_copy(update={"topic_prefix": "terraform", "partitions": 1})
    made = {name: {} for name in topology.TOPICS}
    made[topology.JOIN_STATE] = {"cleanup.policy": "compact,delete", "segment.ms": "700000"}
    made[topology.RERUN] = {"cleanup.policy": "compact", "max.message.bytes": "1000"}
    admin = clients.admin(settings)
    for answer in admin.create_topics([NewTopic(settings.topic(name), 1, config=made[name]) for name in made]).values():
        answer.result()
    eventually(lambda: set(map(settings.topic, made)) <= set(admin.list_topics().topics))
    with pytest.raises(PagegateError) as refusal:
        check_topics(settings)
    for fault in ("arrived has message.timestamp.type=CreateTime", "=compact,delete", "rerun has max.message.bytes"):
        assert fault in str(refusal.value)

    assert set_up_topics(settings) == f"all {len(made)} of terraform.*"
    [state] = admin.describe_configs([ConfigResource("topic", settings.topic(topology.JOIN_STATE))]).values()
    assert [state.result()[key].value for key in ("segment.ms", "delete.retention.ms")] == ["700000", "3600000"]


def test_no_event_expires_after_a_start_until_the_stages_have_finished_what_waited(deploy):
    stream = deploy()
    admin, arrived = clients.admin(stream.settings), stream.settings.topic(topology.ARRIVED)

    def expires():
        [answer] = admin.describe_configs([ConfigResource("topic", arrived)]).values()
        return answer.result()["retention.ms"].value != "-1"

    arrival, hold = stream.submit(Sheet().paragraph(72, 100, PROSE)), ExpiryHold(stream.settings)
    hold.check()
    eventually(lambda: not expires())
    stream.start("classify", "extract", "layout", "reconcile", "gate")
    stream.verdict(arrival)
    eventually(lambda: hold.check() or expires())


def test_the_lone_broker_flushes_every_write_before_it_confirms_it(stack):
    admin = clients.admin(stack.settings)
    topics = [ConfigResource("topic", name) for name in admin.list_topics(timeout=60).topics]
    assert {answer.result()["flush.messages"].value for answer in admin.describe_configs(topics).values()} == {"1"}


def test_an_outage_of_clamd_pauses_intake_and_quarantines_nothing(deploy):
    [port] = free_ports(1)
    site = deploy(PAGEGATE_CLAMD=f"127.0.0.1:{port}")
    with servers.clamd(b"bytes that no file here has", port):
        worker = site.start("classify")
    arrival = site.submit(Sheet().paragraph(72, 90, PROSE))
    printed(worker, "classify is paused: clamd")
    assert [stall.kind for stall in eventually(lambda: current_stalls(site.settings))] == ["stage_paused"]

    with servers.clamd(b"bytes that no file here has", port):
        [page] = eventually(lambda: site.everything("pages.extract"))
    assert (page.job.arrival, page.job.problems) == (arrival, [])
