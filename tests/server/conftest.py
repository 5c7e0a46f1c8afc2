import json
import os
import re
import sys
from contextlib import contextmanager

import httpx
import pytest
from loopback import printed, program

TOKENS = [
    {"name": "admin"},
    {"name": "wiki", "source": "wiki", "access": ["staff", "service"]},
    {"name": "wiki-guest", "source": "wiki", "access": ["guests"]},
    {"name": "scanner", "source": "scanner", "can": ["upload"]},
    {"name": "search", "access": ["staff"], "can": ["read"]},
    {"name": "hasty", "requests_per_minute": 2},
]
ENV = {
    "PAGEGATE_API_TOKENS": json.dumps([each | {"token": f"secret-of-the-{each['name']}"} for each in TOKENS]),
    "PAGEGATE_API_MAX_MEGABYTES": "1",
}


class Server:
    def __init__(self, process):
        self.process, self.url = process, re.search(r"http://[\d.:]+", printed(process, "curl"))[0]
        self.http = httpx.Client(base_url=self.url, timeout=180, trust_env=False)

    def call(self, method, path, who="admin", **options):
        headers = {"Authorization": f"Bearer secret-of-the-{who}", **options.pop("headers", {})}
        return self.http.request(method, path, headers=headers, **options)

    def get(self, path, who="admin", **params):
        return self.call("GET", path, who, params=params)

    def upload(self, data, who="admin", **params):
        return self.call("POST", "/v1/documents", who, content=data, params={"wait": True, **params})


@contextmanager
def _serving(log, *arguments, env=ENV):
    command = [sys.executable, "-m", "pagegate", "serve", "--port", "0", *map(str, arguments)]
    with program(log, command, env=os.environ | env) as process:
        server = Server(process)
        with server.http:
            yield server


@pytest.fixture
def serving():
    return _serving


@pytest.fixture(scope="module", params=["alone", "stream"])
def server(request, tmp_path_factory):
    """The same tests hold for both runtimes."""
    folder = tmp_path_factory.mktemp("serve")
    if request.param == "alone":
        arguments, env = ("--dir", folder / "data", "--workers", 2), {}
    else:
        site = request.getfixturevalue("deploy")()
        site.start("all")
        arguments, env = (), site.env
    with _serving(folder / "log", *arguments, env=env | ENV) as server:
        yield server
    assert "Traceback" not in (log := server.process.log.read_text()) and '"traceback"' not in log
