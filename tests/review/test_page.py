import re
from contextlib import closing, contextmanager

import pytest
from fastapi.testclient import TestClient

from pagegate.review.access import Doorkeeper
from pagegate.review.app import create_app
from pagegate.review.desk import open_desk
from pagegate.review.pictures import Painter
from pagegate.schemas.base import PagegateError
from pagegate.settings import Settings

APPROVE = {"action": "approve"}


@contextmanager
def site(output, host="127.0.0.1", **settings):
    with closing(open_desk(output.root, output.policy)) as desk, closing(Painter(desk.settings, desk.store)) as painter:
        yield TestClient(create_app(desk, painter, Doorkeeper(Settings(**settings), host)), base_url="http://localhost")


def link(client, search):
    return re.search(r"/verdicts/\w+", client.get("/", params={"search": search}).text)[0]


def test_a_documents_text_and_name_stay_text_on_every_screen(output):
    with site(output) as client:
        document = link(client, "onerror")
        client.post(document, json={"action": "request_original", "note": "<script>alert(2)</script>"})
        for path in (
            "/?state=requested",
            document,
            "/sources",
            '/?search="><img src=x>&reason=<script>a&source=<img src=x',
        ):
            response = client.get(path)
            assert response.status_code == 200 and "default-src 'self'" in response.headers["content-security-policy"]
            assert "<img src=x" not in response.text and "<script>a" not in response.text
        assert "&lt;script&gt;alert(1)" in client.get(document).text


def test_pages_are_drawn_only_of_files_that_intake_took(output):
    with site(output) as client:
        assert client.get(f"{link(client, 'memo')}/pages/1").content.startswith(b"\xff\xd8")
        assert client.get(f"{link(client, 'memo')}/pages/2").status_code == 404
        assert client.get(f"{link(client, 'empty')}/pages/1").status_code == 404
        assert "There is no page to show" in client.get(link(client, "empty")).text


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://localhost:1"},
        {"Content-Type": "text/plain"},
        {"Host": "rebound.example", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_another_site_cannot_act(output, headers):
    with site(output) as client:
        assert client.post(link(client, "memo"), json=APPROVE, headers=headers).status_code in (403, 422)
    assert output.stems("accepted") == []


def test_off_loopback_it_demands_a_name_and_records_it(output):
    with pytest.raises(PagegateError, match="PAGEGATE_REVIEW_USERS"):
        Doorkeeper(Settings(), "0.0.0.0")
    with site(output, "0.0.0.0", review_users="day:one,night:t:wo") as client:
        assert client.get("/live").status_code == 200
        for auth in (None, ("night", "one"), ("nobody", "")):
            assert {client.get(path, auth=auth).status_code for path in ("/", "/sources", "/verdicts/a/pages/1")} == {
                401
            }
        client.auth = ("night", "t:wo")
        assert client.post(link(client, "memo"), json=APPROVE).status_code == 200
    assert "night approved it" in output.quarantine("show", "memo").output


def test_a_bulk_action_covers_only_what_was_on_the_screen(output):
    with site(output) as client:
        early = {"reason": "missing_owner", "until": "2000-01-01T00:00:00Z"}
        assert "0 of 0" in client.post("/verdicts", params=early, json=APPROVE).json()["message"]
        assert client.post("/verdicts", json=APPROVE).status_code == 409
        assert "2 of 3" in client.post("/verdicts", params={"reason": "missing_owner"}, json=APPROVE).json()["message"]
    assert len(output.stems("accepted")) == 2
