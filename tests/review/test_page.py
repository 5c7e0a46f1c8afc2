"""The review page's routes, without a browser."""

import re
from contextlib import closing, contextmanager

import pytest
from fastapi.testclient import TestClient

from pagegate.review.backends import open_backend
from pagegate.review.web.access import Authenticator
from pagegate.review.web.app import create_app
from pagegate.review.web.page_images import PageRenderer
from pagegate.schemas.base import PagegateError
from pagegate.settings import Settings

HTML = {"Accept": "text/html"}


@contextmanager
def site(output, host="127.0.0.1", **settings):
    """A client that has opened the printed address, unless there are users."""
    authenticator = Authenticator(Settings(**settings), host)
    with (
        closing(open_backend(output.root, output.policy)) as backend,
        closing(PageRenderer(backend.settings, backend.store)) as renderer,
    ):
        client = TestClient(create_app(backend, renderer, authenticator), base_url="http://localhost")
        client.get(f"/token/{authenticator.token}", headers=HTML)
        yield client


def link(client, search):
    return re.search(r"/verdicts/\w+", client.get("/", params={"search": search}).text)[0]


def act(client, document, headers=None, **decision):
    return client.post("/actions", json={"decision": decision, "verdicts": [document.split("/")[-1]]}, headers=headers)


def test_a_documents_text_and_name_stay_text_on_every_screen(output):
    with site(output) as client:
        document = link(client, "onerror")
        act(client, document, action="request_original", note="<script>alert(2)</script>")
        search = '?search="><img src=x>&reason=<script>a&source=<img src=x'
        for path in ("/?search=onerror", document, "/sources", f"/{search}", f"/parts{search}"):
            response = client.get(path)
            assert response.status_code == 200 and "default-src 'self'" in response.headers["content-security-policy"]
            assert "<img src=x" not in response.text and "<script>a" not in response.text
        page = client.get(document).text
        assert "&lt;script&gt;alert(1)" in page
        correction = {"target": re.search(r'data-target="(\w+)"', page)[1], "text": "'><img src=x>"}
        for html in client.post(f"{document}/draft?page=1", json=[correction]).json().values():
            assert "&lt;img src=x" in html and "<img" not in html


def test_the_plots_of_a_source_have_a_point_for_today(output):
    with site(output) as client:
        page = client.get("/sources?days=10").text
    assert re.findall(r'<circle r="2.5" cx="(.+?)" cy="(.+?)"', page) == [("380.0", "0.0"), ("380.0", "100.0")]


def test_pages_are_drawn_only_of_files_that_intake_took(output):
    with site(output) as client:
        assert client.get(f"{link(client, 'memo')}/pages/1").content.startswith(b"\xff\xd8")
        assert client.get(f"{link(client, 'memo')}/pages/2").status_code == 404
        assert client.get(f"{link(client, 'empty.pdf')}/pages/1").status_code == 404
        assert "There is no page to show" in client.get(link(client, "empty.pdf")).text


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://localhost:1"},
        {"Content-Type": "text/plain"},
    ],
)
def test_another_site_cannot_act(output, headers):
    with site(output) as client:
        assert act(client, link(client, "memo"), headers, action="approve").status_code == 403
    assert output.stems("accepted") == []


def test_on_loopback_nothing_is_shown_without_the_token(output):
    with site(output, review_token="right") as client:
        document = link(client, "memo")
        client.cookies.clear()
        for path in ("/", "/parts", "/sources", f"{document}/pages/1", "/token/wrong/"):
            assert client.get(path).status_code == 401
        assert act(client, document, action="approve").status_code == 401
        assert "open the address" in client.get(document, headers=HTML).text
        assert "memo.pdf" in client.get("/token/right/?search=memo").text and not client.cookies
        assert client.get(f"/token/right/{document}", headers=HTML).url == f"http://localhost{document}"


def test_off_loopback_it_demands_a_name_and_records_it(output):
    for users in (None, "day", "day[staff:one", "day:"):
        with pytest.raises(PagegateError, match="PAGEGATE_REVIEW_USERS"):
            Authenticator(Settings(review_users=users), "0.0.0.0")
    with site(output, "0.0.0.0", review_users="day[a, b]:one,\n ночь:t:wo\n") as client:
        assert client.get("/live").status_code == 200
        for auth in (None, ("ночь", "one"), ("nobody", "")):
            assert client.get("/", auth=auth).status_code == 401
        assert client.post("/sign-in", json={"name": "day", "password": "two"}).status_code == 401
        assert client.get("/", auth=("day", "one")).status_code == 200
        client.post("/sign-in", json={"name": "ночь", "password": "t:wo"})
        assert act(client, link(client, "memo"), action="approve").status_code == 200
    assert "ночь approved it" in output.quarantine("show", "memo").output


def test_a_reviewer_outside_a_documents_rights_can_neither_see_it_nor_act(output, tmp_path):
    (secret := tmp_path / "merger.pdf").write_bytes((tmp_path / "in/memo.pdf").read_bytes())
    output.run("parse", secret, "--out", output.root, "--workers", 1, "--policy", output.policy, "--access", "board")
    with site(output, review_users="chair[board]:one,clerk[staff]:two") as client:
        client.auth = ("chair", "one")
        document = link(client, "merger")
        client.auth = ("clerk", "two")
        assert "merger" not in client.get("/").text and "memo" in client.get("/").text
        refused = [client.get(document + path) for path in ("", "/pages/1", "/findings/0")]
        refused += [client.post(f"{document}/draft?page=1", json=[]), act(client, document, action="approve")]
        assert {each.status_code for each in refused} == {404}


def test_a_history_shows_only_the_versions_that_the_reviewer_may_see(output, tmp_path):
    with site(output, review_users="chair[*]:one,clerk[staff]:two") as client:
        client.auth, opened = ("chair", "one"), {}
        for group, name in (("board", "empty.pdf"), ("staff", "memo.pdf")):
            (file := tmp_path / "rota.pdf").write_bytes((tmp_path / "in" / name).read_bytes())
            output.run("parse", file, "--out", output.root, "--workers", 1, "--owner", "ops", "--access", group)
            output.quarantine("list")
            opened[group] = link(client, "rota")
            assert act(client, opened[group], action="request_original", note=f"For the {group}").status_code == 200
        whole, part = (client.get(opened["staff"], auth=user).text for user in (("chair", "one"), ("clerk", "two")))
    for secret in ("For the board", "Quarantined: ", opened["board"]):
        assert secret in whole and secret not in part
    assert "For the staff" in part


def test_a_file_without_pages_is_shown_a_screen_at_a_time(output, tmp_path):
    (sheet := tmp_path / "stock.csv").write_text("Part,Stock\n" + "".join(f"Seal {n},{n}\n" for n in range(300)))
    output.run("parse", sheet, "--out", output.root, "--workers", 1, "--policy", output.policy)
    with site(output) as client:
        first, second = (client.get(link(client, "stock.csv"), params={"page": number}).text for number in (1, 2))
        assert "A1:B301" in first and ">Seal 0<" in first and ">Seal 299<" not in first and "<image" not in first
        assert ">Seal 299<" in second
        assert act(client, link(client, "stock.csv"), action="approve").status_code == 200
    assert output.stems("accepted") == ["stock"]
