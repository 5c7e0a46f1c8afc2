import io
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pymupdf
import pytest
from commands import pagegate
from pdfs import PROSE, Sheet
from PIL import Image
from stack import eventually

from pagegate.schemas.document import Document
from pagegate.streams.kafka.catalog import Catalog

WITHDRAWN = {"detail": "The document was withdrawn."}


def pdf(title, pages=1):
    sheet = Sheet().text(72, 90, title, 18, "hebo").paragraph(72, 130, PROSE)
    for bar in range(4):
        sheet.box(100 + 70 * bar, 400 - 30 * bar, 150 + 70 * bar, 480, fill=(0.2, 0.2, 0.2))
    sheet.text(100, 500, "Figure 2. Leaks by site", 9)
    for number in range(1, pages):
        sheet.next_page().paragraph(72, 130, f"This is part {number}. {PROSE}")
    return sheet.pdf()


def settled(server, url, who="admin"):
    return eventually(lambda: (status := server.get(url, who).json()).get("status") != "processing" and status)


def test_a_form_with_metadata_gives_every_result(server):
    form = {"document_id": "wiki/Насос 1/json", "owner": "plant", "access": "staff", "label": "site=north", "wait": "1"}
    files = {"file": ("C:\\scans\\pump.pdf", pdf("Pump checks"))}
    status = server.call("POST", "/v1/documents", "wiki", data=form, files=files).json()
    assert (status["status"], status["outcome"], status["document_id"]) == ("accepted", "accepted", form["document_id"])
    url = status["url"]
    assert server.get(url, "search").json()["published"] == status["published"]
    document = Document.decode(server.get(f"{url}/json", "search").content)
    assert (document.source.name, document.source.producer) == ("pump.pdf", "wiki")
    assert (document.metadata.access, document.metadata.labels) == (["staff"], {"site": "north"})
    assert server.get(f"{url}/markdown").text.startswith("# Pump checks")
    chunks = server.get(f"{url}/chunks", max_tokens=48).json()
    assert len(chunks) > len(server.get(f"{url}/chunks").json())
    cited = server.get(f"{url}/citations/{chunks[0]['chunk_id']}", max_tokens=48, dpi=72)
    rows, _ = np.nonzero(np.ptp(np.asarray(Image.open(io.BytesIO(cited.content))), axis=2) > 10)
    assert (cited.headers["X-Pages"], rows.min()) == ("1", pytest.approx(118, abs=6)) and rows.max() < 250
    [figure] = [figure for chunk in chunks for figure in chunk["figures"]]
    assert Image.open(io.BytesIO(server.get(f"{url}/figures/{figure['element_id']}").content)).format == "JPEG"
    assert server.get(f"{url}/citations/nothing").status_code == 404


def test_the_pictures_of_a_file_without_pages_are_not_counted_as_pages(server):
    picture = b64encode(Sheet((200, 60)).text(10, 30, "Main valve").png()).decode()
    page = f'<html><p>The valve is here.</p><img src="data:image/png;base64,{picture}">'
    assert server.upload(page.encode(), name="valve.html").json()["published"]["pages"] == 0


def test_a_file_without_pages_is_cited_by_its_range(server):
    sent = {"content": b"Pump,Limit\nP-1,5 bar\nP-2,7 bar\n", "headers": {"Content-Type": "text/csv"}}
    url = server.call("POST", "/v1/documents?wait=true", **sent).json()["url"]
    [chunk] = server.get(f"{url}/chunks").json()
    assert chunk["locators"][0]["range"] == "A2:B3"
    assert Image.open(io.BytesIO(server.get(f"{url}/citations/{chunk['chunk_id']}").content)).format == "PNG"


def test_a_form_takes_a_password_and_a_range_of_pages(server):
    locked = pymupdf.open(stream=pdf("Locked", 3)).tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="пароль")
    form = {"password": "пароль", "pages": "2", "wait": "true"}
    url = server.call("POST", "/v1/documents", data=form, files={"file": locked}).json()["url"]
    assert [chunk["pages"] for chunk in server.get(f"{url}/chunks").json()] == [[2]]
    assert server.upload(locked, password="пароль").status_code == 422


def test_without_waiting_the_status_follows_and_a_repeat_is_the_same_document(server):
    data = pdf("Valve checks")
    sent = server.upload(iter([data[:100], data[100:]]), wait=False, name="valve.pdf")
    assert (sent.status_code, sent.json()["status"]) == (202, "processing")
    assert settled(server, sent.headers["Location"])["status"] == "accepted"
    again = server.upload(data, name="valve.pdf").json()
    assert (again["document_id"], again["outcome"]) == (sent.json()["document_id"], "unchanged")


def test_a_quarantined_version_is_served_only_on_request_and_leaves_the_published_one(server):
    status = server.upload(b"no document", document_id="mixed", name="a.pdf").json()
    assert (status["status"], status["held"]["reasons"][0]["code"]) == ("quarantined", "unsupported_type")
    assert server.get(f"{status['url']}/chunks").status_code == 409
    assert server.get(f"{status['url']}/json", quarantined=True).json()["status"] == "quarantined"
    server.upload(pdf("Good version"), document_id="mixed")
    assert server.upload(b"", document_id="mixed").json()["status"] == "quarantined"
    assert "Good version" in server.get(f"{status['url']}/markdown").text


def test_a_withdrawn_document_is_gone_even_if_it_was_still_being_read(server):
    url = server.upload(pdf("Old menu"), "wiki", document_id="menu").json()["url"]
    assert server.call("DELETE", url, "wiki").json()["status"] == "withdrawn"
    assert (server.get(url, "wiki").json(), server.get(f"{url}/json").status_code) == (WITHDRAWN, 404)
    assert server.call("DELETE", url, "wiki", params={"purge": True}).status_code == 200
    assert "There is no document" in server.get(url, "wiki").text
    for title in ("Long menu", "Longer menu"):
        server.upload(pdf(title, 20), "wiki", document_id="menu", wait=False)
    assert server.call("DELETE", url, "wiki").status_code in (200, 202)
    server.upload(pdf("A later and longer one", 40))
    assert (settled(server, url), server.get(f"{url}/markdown").status_code) == (WITHDRAWN, 404)


def test_a_token_is_limited_to_its_source_its_rights_and_its_permissions(server):
    data = pdf("Salaries")
    status = server.upload(data, "wiki", document_id="pay").json()
    url = status["url"]
    assert (status["published"]["access"], url) == (["staff", "service"], "/v1/documents/pay")
    answers = {
        "no token": server.http.get(url),
        "wrong token": server.get(url, "stranger"),
        "other group": server.get(f"{url}/chunks", "wiki-guest"),
        "other group withdraws": server.call("DELETE", url, "wiki-guest"),
        "other group overwrites": server.upload(data, "wiki-guest", document_id="pay"),
        "other source": server.get(url, "scanner"),
        "other source overwrites": server.upload(data, "scanner", document_id="pay"),
        "poses as a source": server.upload(data, "scanner", source="wiki"),
        "gives rights it lacks": server.upload(data, "wiki", access="staff,board"),
        "reader uploads": server.upload(data, "search"),
        "reader withdraws": server.call("DELETE", url, "search"),
        "uploader reads": server.get(f"{url}/json", "scanner"),
    }
    assert [each.status_code for each in answers.values()] == [401, 401, 404, 404, 409, 404, 409, *[403] * 5]
    assert answers["other group"].json() == server.get("/v1/documents/absent/chunks", "wiki-guest").json()
    assert server.get(url).json()["published"] == status["published"]


def test_limits_and_mistakes_are_refused_with_their_cause(server):
    large = bytes((1 << 20) + 1)
    for sent in (
        server.upload(large),
        server.upload(iter([large])),
        server.call("POST", "/v1/documents", files={"file": large}),
    ):
        assert (sent.status_code, sent.json()["detail"]) == (413, "The file is over the limit of 1 MB.")
    *allowed, refused = (server.get("/v1/documents/absent", "hasty") for _ in range(3))
    assert [each.status_code for each in (*allowed, refused)] == [404, 404, 429]
    assert 0 < int(refused.headers["Retry-After"]) <= 30 and "2 requests a minute" in refused.text
    assert "acess: there is no such parameter" in server.upload(b"x", acess="staff").text
    misspelt = server.call("POST", "/v1/documents", data={"acess": "staff"}, files={"file": b"x"})
    assert "acess: there is no such parameter" in misspelt.text
    assert "`file`" in server.call("POST", "/v1/documents", files={"document": b"x"}).text
    torn = {"Content-Type": "multipart/form-data; boundary=b"}
    assert server.call("POST", "/v1/documents", content=b"--b\r\nnonsense", headers=torn).status_code == 400


def test_fifty_clients_at_once_each_get_their_own_document(server):
    files = [Sheet().text(72, 90, f"The pump has the number {number}.").pdf() for number in range(50)]

    def send(data):
        return server.get(server.upload(data, timeout=170).json()["url"] + "/markdown").text

    with ThreadPoolExecutor(50) as clients:
        assert list(clients.map(send, files)) == [f"The pump has the number {number}.\n" for number in range(50)]


def test_alone_it_makes_a_token_and_what_it_confirmed_outlasts_a_kill(serving, tmp_path):
    options, files = ("--dir", tmp_path / "data", "--workers", 1), [pdf(f"Manual {number}", 10) for number in range(5)]
    with serving(tmp_path / "first", *options, env={}) as server:
        assert server.upload(files[0]).status_code == 401
        key = {"Authorization": f"Bearer {(tmp_path / 'data/token').read_text()}"}
        assert (tmp_path / "data/token").stat().st_mode & 0o077 == 0
        assert "Another `pagegate serve`" in pagegate("serve", "--port", 0, *options).errors
        urls = [server.call("POST", "/v1/documents", content=data, headers=key).json()["url"] for data in files]
        server.process.kill()
    with serving(tmp_path / "second", *options, env={}) as server:
        eventually(lambda: all(server.call("GET", url, headers=key).json()["status"] == "accepted" for url in urls))
    assert len(list((tmp_path / "data/accepted").glob("*.json"))) == 5
    assert [path.name for path in (tmp_path / "data/inbox").iterdir()] == [".lock"]


def test_a_mistake_in_the_tokens_is_named_without_showing_one(tmp_path, monkeypatch):
    monkeypatch.setenv("PAGEGATE_API_TOKENS", '[{"name": "wiki", "token": "hunter2"}]')
    errors = pagegate("serve", "--dir", tmp_path).errors
    assert "PAGEGATE_API_TOKENS, entry 1, token" in errors and "hunter2" not in errors


def test_up_starts_it_on_its_stream(stack):
    key = {"Authorization": f"Bearer {stack.env['PAGEGATE_API_TOKEN']}"}
    address = f"{stack.env['PAGEGATE_API_URL']}/v1/documents?wait=true&timeout=170&document_id=by-http"
    answer = httpx.post(address, content=pdf("By HTTP"), headers=key, timeout=180, trust_env=False)
    assert answer.json()["status"] == "accepted"
    assert Catalog(stack.client.store).read("by-http").published
