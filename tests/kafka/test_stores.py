"""One contract, for the folder and for S3."""

from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest
import urllib3
from loopback import http_server

from pagegate.connectors.services.local import LocalServices
from pagegate.connectors.store import s3
from pagegate.connectors.store.folder import FolderStore
from pagegate.connectors.store.s3 import S3Store
from pagegate.processors.contract import BlobMissingError, BlobTooLargeError, StoreUnavailableError
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.settings import Settings


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    return FolderStore(tmp_path) if request.param == "folder" else request.getfixturevalue("stack").client.store


@pytest.mark.parametrize("data", [b"", b"\0\xff" * 1000], ids=len)
def test_what_was_put_comes_back(store, data):
    ref = store.put("contract/안내 a+b%20.bin", data)
    assert (store.get(ref, len(data)), ref.size) == (data, len(data))


def test_an_object_over_the_limit_is_not_read_and_the_store_still_answers(store):
    ref = store.put("contract/large", bytes(1 << 20))
    with pytest.raises(BlobTooLargeError, match=str(1 << 20)):
        store.get(ref, 1000)
    assert len(store.get(ref)) == 1 << 20


def test_an_absent_or_altered_object_is_missing(store):
    ref = store.put("contract/altered", b"one")
    store.put(ref.key, b"two")
    for asked in (ref, BlobRef(key="absent")):
        with pytest.raises(BlobMissingError):
            store.get(asked)


@pytest.mark.parametrize("fault", ["s3_endpoint", "s3_access_key", "s3_bucket"])
def test_a_store_that_is_down_or_refuses_us_is_an_outage_and_not_a_missing_object(stack, tmp_path, fault):
    ref = stack.client.store.put("contract/there", b"data")
    wrong = f"http://127.0.0.1:{LocalServices(tmp_path).port('unused')}" if fault == "s3_endpoint" else "unknown"
    store = S3Store(stack.settings.model_copy(update={fault: wrong}))
    with pytest.raises(StoreUnavailableError):
        store.get(ref)


@pytest.mark.parametrize("key", ["incoming//a.pdf", "incoming/./a.pdf", f"incoming/{'가' * 90}", "x" * 3000, "/", ""])
def test_a_key_that_no_object_can_have_is_missing_and_can_be_deleted(stack, key):
    with pytest.raises(BlobMissingError):
        stack.client.store.get(BlobRef(key=key))
    stack.client.store.delete(key)


@pytest.mark.parametrize(
    ("status", "code"), [(403, "AccessDenied"), (400, "KMS.ThrottlingException"), (403, "InvalidObjectState")]
)
def test_a_refusal_of_one_object_does_not_mean_that_it_is_gone(status, code):
    def answer(path, *_):
        found = (status, code) if path.endswith("encrypted") else (404, "NoSuchKey")
        return found[0], f"<Error><Code>{found[1]}</Code><Message>No</Message></Error>"

    with http_server(answer, **{"Content-Type": "application/xml"}) as server:
        store = S3Store(Settings(s3_endpoint=server.url, s3_access_key="any", s3_secret_key="any"))
        with pytest.raises(StoreUnavailableError, match=code):
            store.get(BlobRef(key="encrypted"))
        with pytest.raises(BlobMissingError):
            store.get(BlobRef(key="other"))


@pytest.mark.parametrize(
    ("host", "given", "reached", "region"),
    [
        ("s3.eu-central-1.amazonaws.com", None, "s3.eu-central-1.amazonaws.com", "eu-central-1"),
        ("s3-eu-west-1.amazonaws.com", None, "s3.eu-west-1.amazonaws.com", "eu-west-1"),
        ("s3.dualstack.us-gov-east-1.amazonaws.com", None, "s3.dualstack.us-gov-east-1.amazonaws.com", "us-gov-east-1"),
        ("s3.cn-north-1.amazonaws.com.cn", None, "s3.cn-north-1.amazonaws.com.cn", "cn-north-1"),
        ("s3.amazonaws.com", "ap-south-1", "s3.ap-south-1.amazonaws.com", "ap-south-1"),
        ("s3.us-west-004.example.org", None, "s3.us-west-004.example.org", "us-west-004"),
        ("minio.eu-west-1.example.org", None, "minio.eu-west-1.example.org", "us-east-1"),
    ],
)
def test_the_bucket_is_made_in_the_endpoints_region(monkeypatch, host, given, reached, region):
    """The connection pool is a mock, so nothing is sent."""
    pool = Mock(urllib3.PoolManager)
    pool.urlopen.side_effect = [urllib3.HTTPResponse(status=404), urllib3.HTTPResponse(status=200)]
    monkeypatch.setattr(s3, "http_pool", lambda _: pool)
    keys = {"s3_access_key": "made-up", "s3_secret_key": "made-up"}
    S3Store(Settings(s3_endpoint=f"https://{host}", s3_region=given, **keys)).create_bucket()
    (method, url), sent = pool.urlopen.call_args
    assert (method, urlsplit(url).netloc) == ("PUT", reached) and f"/{region}/s3/" in sent["headers"]["Authorization"]
    assert region == "us-east-1" or region.encode() in sent["body"]


def test_a_region_at_odds_with_the_endpoint_is_refused():
    keys = {"s3_access_key": "made-up", "s3_secret_key": "made-up"}
    with pytest.raises(PagegateError, match="is in eu-central-1"):
        S3Store(Settings(s3_endpoint="https://s3.eu-central-1.amazonaws.com", s3_region="us-east-1", **keys))
