import json
from datetime import UTC, datetime

import pytest
import servers
from confluent_kafka.schema_registry import SchemaRegistryClient, record_subject_name_strategy
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.error import SchemaRegistryError
from confluent_kafka.serialization import MessageField, SerializationContext
from loopback import StandInRegistry, http_server, printed, status_of
from pdfs import Sheet
from stack import eventually

from pagegate.connectors.kafka import clients
from pagegate.connectors.kafka.codec import FRAME, Codec, UndecodableError
from pagegate.connectors.kafka.registry import Registry
from pagegate.processors.contract import StoreUnavailableError
from pagegate.schemas.avro import known_schemas, schema_of
from pagegate.schemas.base import BlobRef
from pagegate.schemas.events import DocumentArrived
from pagegate.streams import topology

ARRIVAL = DocumentArrived(
    arrival_id="a1", document_id="d1", name="a.pdf", blob=BlobRef(key="incoming/a"), arrived_at=datetime.now(UTC)
)
ARRIVED = SerializationContext("pagegate.documents.arrived", MessageField.VALUE)


@pytest.fixture
def registry():
    stand_in = StandInRegistry()
    with http_server(stand_in) as server:
        stand_in.codec = lambda: Codec(Registry(server.url, None, None))
        yield stand_in


def test_events_carry_the_registrys_ids_and_are_read_by_them(registry):
    value, _ = registry.codec().encode(ARRIVAL)
    assert FRAME.unpack_from(value) == (0, 700)
    assert registry.codec().decode(value) == ARRIVAL


def test_an_event_from_before_the_registry_is_read_by_its_fingerprint(registry):
    assert registry.codec().decode(*Codec().encode(ARRIVAL)) == ARRIVAL


def test_an_unknown_or_foreign_schema_is_the_events_fault_and_an_outage_is_not(registry):
    value, _ = registry.codec().encode(ARRIVAL)
    registry.schemas |= {1: '"string"', 2: 'syntax = "proto3";', 3: '{"type": "record", "name": "Order", "fields": []}'}
    for schema_id in (1, 2, 3, 4, 2**32 - 1):
        with pytest.raises(UndecodableError):
            registry.codec().decode(FRAME.pack(0, schema_id) + value[FRAME.size :])
    registry.down = True
    with pytest.raises(StoreUnavailableError, match="schema registry"):
        registry.codec().decode(value)


def test_a_wrong_registry_url_quarantines_no_event():
    with http_server(lambda *_: (404, "<html>")) as server, pytest.raises(StoreUnavailableError, match="404"):
        Codec(Registry(server.url, None, None)).decode(Codec().encode(ARRIVAL)[0])


@pytest.mark.parametrize("options", [{}, {"auto.register.schemas": False, "use.latest.version": True}])
def test_confluents_serializer_writes_an_arrival_through_the_lookup(stack, options):
    lookup = SchemaRegistryClient({"url": stack.env["PAGEGATE_SCHEMA_LOOKUP_URL"]})
    serialize = AvroSerializer(lookup, json.dumps(schema_of(DocumentArrived)), conf=options)
    assert Codec().decode(serialize(ARRIVAL.model_dump(), ARRIVED)) == ARRIVAL


def test_the_lookup_takes_no_new_schema(stack):
    lookup = SchemaRegistryClient({"url": stack.env["PAGEGATE_SCHEMA_LOOKUP_URL"]})
    with pytest.raises(SchemaRegistryError, match="read-only"):
        AvroSerializer(lookup, '{"type": "record", "name": "Order", "fields": []}')({}, ARRIVED)
    with pytest.raises(SchemaRegistryError, match="No schema has the ID"):
        lookup.get_schema(999)


def test_an_outage_of_the_registry_pauses_intake_and_quarantines_nothing(deploy):
    registry = StandInRegistry()
    with http_server(registry) as server:
        site = deploy(PAGEGATE_SCHEMA_REGISTRY_URL=server.url)
        worker, registry.down = site.start("classify"), True
        arrival = ARRIVAL.model_copy(update={"blob": site.client.upload("d1", Sheet().text(72, 90, "Pump").pdf())})
        producer = clients.producer(site.settings)
        producer.produce(site.settings.topic(topology.ARRIVED), site.client.codec.encode(arrival)[0], b"d1")
        producer.flush()
        printed(worker, "is paused: the schema registry")
        registry.down = False
        [page] = eventually(lambda: site.everything("pages.extract"))
        assert page.job.arrival == arrival and site.everything() == []


def test_a_real_registry_takes_every_release_of_the_schemas_and_serves_confluents_serializers():
    with servers.apicurio() as url:
        registry, theirs = Registry(url, None, None), SchemaRegistryClient({"url": url})
        eventually(lambda: status_of(f"{url}/subjects") == 200)
        registry.check()
        theirs.set_compatibility(level="FULL_TRANSITIVE")
        ids = [registry.id_of(known) for known in known_schemas()]
        assert len(set(ids)) == len(ids)
        assert [Registry(url, None, None).id_of(known) for known in known_schemas()] == ids

        by_record = {"subject.name.strategy": record_subject_name_strategy}
        ours, _ = Codec(registry).encode(ARRIVAL)
        assert DocumentArrived(**AvroDeserializer(theirs, conf=by_record)(ours, ARRIVED)) == ARRIVAL
        serialize = AvroSerializer(theirs, json.dumps(schema_of(DocumentArrived)), conf=by_record)
        assert Codec(registry).decode(serialize(ARRIVAL.model_dump(), ARRIVED)) == ARRIVAL
        with pytest.raises(UndecodableError, match="no schema has the ID"):
            Codec(registry).decode(FRAME.pack(0, 99_999) + ours[FRAME.size :])
    with pytest.raises(StoreUnavailableError, match="does not answer"):
        registry.check()
