"""What has been written must stay readable. The files in format-1 are never edited or made again."""

import json
import shutil
from pathlib import Path

import pytest

from pagegate.connectors.kafka.codec import FINGERPRINT_HEADER, Codec
from pagegate.schemas import avro
from pagegate.schemas.catalog import Record
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.page import PageContent
from pagegate.streams.replay.live import Plan

FROZEN = Path(__file__).with_name("format-1")
EVENTS = json.loads((FROZEN / "events.json").read_bytes())


def holds(new, old):
    """Whether all of `old` is in `new`, which may have gained fields."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and holds(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return isinstance(new, list) and len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("name", EVENTS)
def test_frozen_events_are_read_by_their_id_or_by_their_fingerprint(name):
    value, frozen = (FROZEN / f"{name}.bin").read_bytes(), EVENTS[name]
    under_a_registry = b"\0\0\1\2\3" + value[5:]
    headers = {FINGERPRINT_HEADER: frozen["fingerprint"].encode()}
    for event in (Codec().decode(value), Codec().decode(under_a_registry, headers)):
        assert type(event).__name__ == name
        assert holds(event.model_dump(mode="json"), frozen["event"])


@pytest.mark.parametrize(
    ("name", "model"), [("document", Document), ("record", Record), ("replay", Plan), ("page", None)]
)
def test_frozen_objects_are_read(name, model):
    data = (FROZEN / f"{name}.json").read_bytes()
    again = model.model_validate_json(data).model_dump_json() if model else PageContent.decode(data).encode()
    assert holds(json.loads(again), json.loads(data))


@pytest.mark.parametrize("model", avro.PUBLISHED)
def test_the_avsc_files_are_those_of_the_models(model):
    written = json.loads((avro.FOLDER / f"{model.__name__}.avsc").read_bytes())
    assert written == avro.schema_of(model), "run: python -m pagegate.schemas.avro"


def fields(schema):
    """Every field of every record, as {"Record.field": (its type, whether it has a default)}."""
    found = {}

    def shape(kind):
        if isinstance(kind, list):
            return sorted(map(shape, kind), key=str)
        if isinstance(kind, str):
            return kind.removeprefix(f"{avro.NAMESPACE}.")
        for field in kind.get("fields", ()):
            found[f"{kind['name']}.{field['name']}"] = shape(field["type"]), "default" in field
        inner = kind.get("items") or kind.get("values")
        return kind.get("name") or (kind["type"], shape(inner) if inner else kind.get("logicalType"))

    shape(schema)
    return found


def incompatible(old, new):
    """The fields over which a reader of one schema would fail on the other's events."""
    old, new = fields(old), fields(new)
    shared_records = {name.partition(".")[0] for name in old} & {name.partition(".")[0] for name in new}
    retyped = {name for name in old.keys() & new.keys() if old[name][0] != new[name][0]}
    one_sided = {name for name in old.keys() ^ new.keys() if name.partition(".")[0] in shared_records}
    return retyped | {name for name in one_sided if not (old | new)[name][1]}


@pytest.mark.parametrize("known", avro.known_schemas(), ids=lambda known: f"{known.name}-{known.id}")
def test_old_and_new_readers_can_follow_each_other(known):
    current = json.loads((avro.FOLDER / f"{known.name}.avsc").read_bytes())
    assert incompatible(known.schema(), current) == set()


def test_a_changed_event_gets_a_new_id_and_a_required_field_is_refused(tmp_path):
    folder = shutil.copytree(avro.FOLDER, tmp_path / "avsc")
    earlier = avro.schema_of(DocumentArrived)
    earlier["fields"] = [field for field in earlier["fields"] if field["name"] not in ("name", "readings")]
    (folder / "DocumentArrived.avsc").write_text(json.dumps(earlier))
    before = json.loads((folder / avro.IDS).read_bytes())
    (old_id,) = (key for key, file in before.items() if file == "DocumentArrived.avsc")

    avro.write_schemas(folder)

    after = json.loads((folder / avro.IDS).read_bytes())
    assert json.loads((folder / after[old_id]).read_bytes()) == earlier
    assert after[str(len(before) + 1)] == "DocumentArrived.avsc"
    assert incompatible(earlier, avro.schema_of(DocumentArrived)) == {"DocumentArrived.name"}
