"""Random arrivals, actions, replays, retention and restarts on both runtimes, held against a simple model."""

import copy
import os
import random
from dataclasses import dataclass, field
from typing import get_args

import pytest
from runtimes import ID, NAME, SCANS, Folder, Stream, outcome

from pagegate.exports.markdown import to_markdown
from pagegate.schemas.document import Correction, Document
from pagegate.schemas.events import Action

STEPS = 40
SEEDS = int(os.environ.get("LIFECYCLE_SEEDS", 4))
"""Set it higher to search for longer."""
RIGHTS = [[], ["staff", "guests"], ["guests", "staff"], ["board"]]
NOTE = "Mallory earns too much"


@dataclass
class Version:
    name: str
    sent: frozenset
    access: frozenset
    time: int


@dataclass
class Model:
    """What a person would expect of one document. Each method gives the outcomes that it allows."""

    replaces: bool
    published: Version | None = None
    held: Version | None = None
    approved: set = field(default_factory=set)
    settled: dict = field(default_factory=dict)
    excluded: set = field(default_factory=set)
    removals: list = field(default_factory=list)
    rights: frozenset | None = None
    overridden: set = field(default_factory=set)
    time: int = 0

    def arrive(self, name, sent):
        if name in self.excluded:
            return {"excluded"}
        if self.rights is not None and not self.overridden:
            self.overridden.add(sent)
        version = Version(name, sent, self._access(sent), self.time)
        if name == "poor" and name not in self.approved:
            self.held, self.published = version, None if self.replaces else self.published
            return {"quarantined", "unchanged"}
        self._publish(version)
        return {"accepted", "unchanged"}

    def _access(self, sent):
        return self.rights if self.rights is not None and (not sent or sent in self.overridden) else sent

    def _publish(self, version):
        self.published = version
        if self.held and self.held.time <= version.time:
            self.held = None
        if version.access != self.rights:
            self.rights, self.overridden = None, set()

    def approve(self):
        if self.held is None:
            return {"refused"}
        self.approved.add(self.held.name)
        self._publish(self.held)
        return {"accepted"}

    def open_pages(self):
        name = self.published and self.published.name
        return [page for page in (2, 3) if name == "gaps" and page not in self.settled]

    def retry(self):
        return {"quarantined"} if self.held else {"accepted"} if self.published else {"refused"}

    def request_original(self):
        return {"recorded", "refused"} if self.held or self.published else {"refused"}

    def change_access(self, rights):
        self.rights = rights
        for version in filter(None, (self.published, self.held)):
            version.access = rights
        known = (self.published, self.held, *(each for removed in self.removals for each in removed))
        self.overridden |= {version.sent for version in known if version}
        return {"accepted" if self.published else "recorded"}

    def exclude(self):
        if self.held:
            self.excluded.add(self.held.name)
            self.removals.append([self.held])
            self.held = None
            return {"excluded"}
        if self.published:
            self.excluded.add(self.published.name)
            self.removals.append([self.published])
            self.published = None
            return {"withdrawn"}
        return {"refused"}

    def withdraw(self, purge):
        if self.published or self.held:
            self.removals.append([self.published, self.held])
        self.published = self.held = None
        if purge:
            self.removals, self.approved, self.settled = [], set(), {}
        return {"withdrawn"}


class Walk:
    def __init__(self, runtime, seed):
        self.runtime, self.model, self.chance = runtime, Model(runtime.replaces), random.Random(seed)
        self.steps = []

    def step(self):
        moves = [self.arrive] * 5 + [self.act] * 7 + [self.settle] * 3 + [self.stale, self.replay, self.restart]
        self.model.time += 1
        self.chance.choice(moves)()

    def arrive(self):
        name, rights = self.chance.choice([*SCANS, "gaps", "poor"]), self.chance.choice(RIGHTS)
        self.steps.append(("arrive", name, rights))
        assert self.runtime.send(name, access=rights) in self.model.arrive(name, frozenset(rights))

    def act(self):
        action = self.chance.choice(
            ["approve"] * 2 + ["retry", "request_original", "change_access", "exclude", "withdraw"]
        )
        fields = {"change_access": {"access": ["legal"]}, "withdraw": {"purge": self.chance.random() < 0.4}}.get(
            action, {}
        )
        before, purge = copy.deepcopy(self.model), fields.get("purge")
        self.steps.append((action, fields))
        allowed = getattr(self.model, action)(*(frozenset(v) if isinstance(v, list) else v for v in fields.values()))
        answer = outcome(self.runtime.act(action, note=None if purge else NOTE, **fields))
        assert answer in allowed
        if purge:
            stored = self.runtime.stored()
            assert not any(secret in stored for secret in (NAME[:7].encode(), b"night shift", b"%PDF"))
        elif answer != "refused":
            self.perhaps_take_back(before, restorable=self.model.removals != before.removals)

    def settle(self):
        document = self.runtime.published().get(ID)
        if pages := self.model.open_pages():
            page, before = self.chance.choice(pages), copy.deepcopy(self.model)
            self.model.settled[page] = text = f"Typed at step {self.model.time}."
            self.steps.append(("settle", page))
            [target] = [part.withheld_id for part in document.withheld if part.page == page]
            assert outcome(self.runtime.act("settle", corrections=[Correction(target=target, text=text)])) == "accepted"
            self.perhaps_take_back(before)

    def perhaps_take_back(self, before, restorable=False):
        self.check()
        if self.chance.random() < 0.3:
            self.steps.append(way := "restore" if restorable and self.chance.random() < 0.5 else "undo")
            assert outcome(self.runtime.act(way, undoes=self.runtime.last.action_id)) != "refused"
            self.model = before

    def stale(self):
        self.steps.append(action := self.chance.choice(["approve", "retry", "exclude"]))
        assert outcome(self.runtime.act(action, arrival_id="long gone")) == "refused"

    def replay(self):
        self.steps.append("replay")
        assert self.runtime.replay() in (None, "accepted", "quarantined")

    def restart(self):
        if isinstance(self.runtime, Stream) and self.chance.random() < 0.3:
            self.steps.append("expire")
            self.runtime.expire()
        else:
            losing = {"losing": self.chance.randint(1, 4)} if isinstance(self.runtime, Stream) else {}
            self.steps.append(("restart", losing))
            self.runtime.restart(**losing)

    def check(self):
        model, document = self.model, self.runtime.published().get(ID)
        assert bool(document) == bool(model.published)
        if document:
            text = to_markdown(document)
            assert f"Issue {model.published.name}." in text
            assert set(document.metadata.access) == model.published.access
            assert all(typed in text for typed in model.settled.values() if model.published.name == "gaps")
            assert [part.page for part in document.withheld if not part.reviewed] == model.open_pages()
        states, pages = self.runtime.standing()
        waiting = [state for state in states if state not in ("excluded", "withdrawn")]
        assert (len(waiting), pages) == (bool(model.published) + bool(model.held), model.open_pages())
        assert ("quarantined" in waiting) <= bool(model.held) and ("accepted" in waiting) <= bool(model.published)


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("kind", [Folder, Stream])
def test_any_history_ends_as_the_model_does(kind, seed, tmp_path):
    walk = Walk(kind(tmp_path), seed)
    try:
        for _ in range(STEPS):
            walk.step()
            walk.check()
    except AssertionError as failure:
        failure.add_note("\n".join(map(str, walk.steps)))
        raise


@pytest.mark.parametrize("seed", range(SEEDS))
def test_requests_that_overtake_each_other_leave_subscribers_consistent_with_the_record(seed, stream):
    """No model says who wins such a race. But each request gets one answer, and a last withdrawal always holds."""
    chance = random.Random(seed)

    def request():
        if chance.random() < 0.35:
            stream.arrive(arrival := stream.arrival(chance.choice([*SCANS]), access=chance.choice(RIGHTS)))
            return arrival.arrival_id, "arrival"
        record = stream.record()
        parts = [part.withheld_id for entry in record.entries for part in entry.parts] or ["none"]
        stream.act(
            action := chance.choice(get_args(Action)),
            arrival_id=chance.choice([None, *(entry.arrival_id for entry in record.entries)]),
            corrections=[Correction(target=chance.choice(parts), text="Typed.")] * (action == "settle"),
            access=["legal"],
            purge=chance.random() < 0.3,
            preview=chance.random() < 0.5,
        )
        return stream.last.action_id, action

    for _ in range(STEPS // 3):
        stream.stalled = True
        sent = [request() for _ in range(chance.randint(2, 5))]
        stream.stalled = False
        stream.work(chance.shuffle)
        stream.restart(losing=chance.randint(0, 4))

        assert all(stream.answer(request_id) for request_id, _ in sent)
        record, document, kinds = stream.record(), stream.published().get(ID), [kind for _, kind in sent]
        assert document == (record.published and Document.decode(stream.store.get(record.published.canonical)))
        assert not any(entry.retry for entry in record.entries)
        if record.held and record.published:
            assert record.held.version != record.published.version or record.held.awaits_person
        if kinds[-1] == "withdraw" and not {"undo", "restore"} & set(kinds):
            assert record.entries == []
        assert sum(state not in ("excluded", "withdrawn") for state in stream.standing()[0]) == len(record.entries)
