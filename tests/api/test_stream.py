import uuid
from contextlib import closing

import pytest
from pdfs import PROSE, Sheet

import pagegate


def pdf(title):
    return Sheet().text(72, 90, title, 18, "hebo").paragraph(72, 130, PROSE).pdf()


@pytest.fixture(autouse=True)
def configured(stack, monkeypatch):
    for name, value in stack.env.items():
        monkeypatch.setenv(name, value)


def test_wait_gives_each_arrival_its_answer(tmp_path):
    (path := tmp_path / "manual.pdf").write_bytes(pdf("Pump checks"))
    arrivals = pagegate.submit(path), pagegate.submit(b"", document_id=uuid.uuid4().hex, name="empty.pdf")
    good, bad = pagegate.wait(*arrivals, timeout=180)
    assert (good.outcome, bad.outcome, bad.document.source.name) == ("accepted", "quarantined", "empty.pdf")
    assert good.document.elements == pagegate.parse(path, workers=1).elements
    assert pagegate.download(good.document.source.blob) == path.read_bytes()
    [again] = pagegate.wait(pagegate.submit(path), timeout=180)
    assert (again.outcome, again.document.status) == ("unchanged", "accepted")


def test_bytes_need_an_id():
    with pytest.raises(pagegate.PagegateError, match="document_id"):
        pagegate.submit(b"%PDF")


def test_a_subscriber_gets_again_what_it_did_not_finish_and_nothing_twice(stack):
    name = uuid.uuid4().hex

    def updates():
        with closing(pagegate.subscribe(name, idle_seconds=180)) as subscription:
            yield from (update for update in subscription if update.document_id == name)

    for title in ("First issue", "Second issue"):
        stack.verdict(pagegate.submit(pdf(title), document_id=name))
    stack.act("withdraw", name)
    with closing(updates()) as first:
        assert [next(first).elements[0].text for _ in range(2)] == ["First issue", "Second issue"]
    with closing(updates()) as second:
        assert next(second).elements[0].text == "Second issue"
        assert isinstance(next(second), pagegate.DocumentWithdrawn)


def test_a_new_subscriber_is_not_handed_purged_text(stack):
    name = uuid.uuid4().hex
    stack.verdict(pagegate.submit(pdf("Salaries"), document_id=name))
    stack.act("withdraw", name, purge=True)
    with closing(pagegate.subscribe(name, idle_seconds=180)) as subscription:
        assert next(update for update in subscription if update.document_id == name).purged
