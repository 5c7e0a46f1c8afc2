"""A real `pagegate review` on each runtime, and an operator who works it in Chromium."""

import itertools
import os
import socket
import socketserver
import ssl
import threading
from contextlib import ExitStack, contextmanager, suppress
from select import select

from loopback import LOOPBACK, Certificates, free_ports, printed, program
from playwright.sync_api import expect
from stack import PAGEGATE, TIMEOUT, eventually
from typer.testing import CliRunner

from pagegate.cli.app import app
from pagegate.connectors.results import Result
from pagegate.schemas.events import DocumentAccepted, DocumentWithdrawn
from pagegate.schemas.options import Metadata
from pagegate.settings import login

POLICY = "limits: {require_owner: true}\nreview_sample: 0\n"
"""A file without an owner is quarantined."""


class ReviewServer:
    """Each test takes a new `source`, which keeps its documents apart in the lists."""

    def __init__(self, folder, arguments, env):
        self.folder, self.policy, self.sources = folder, folder / "policy.yaml", (f"s{n}" for n in itertools.count())
        self.policy.write_text(POLICY)
        [self.port], self.running = free_ports(1), ExitStack()
        self._command = [*PAGEGATE, "review", *arguments, "--port", self.port]
        self._env = os.environ | env | {"PAGEGATE_POLICY": str(self.policy)}

    def start(self):
        self.server = self.running.enter_context(program(self.folder / "review.log", self._command, env=self._env))
        self.address = printed(self.server, "\n").split()[-1]


class FolderReviewServer(ReviewServer):
    """The output of `parse`, opened with the token."""

    def __init__(self, folder):
        self.out = folder / "out"
        super().__init__(folder, [self.out], {"PAGEGATE_REVIEW_TOKEN": "a-token-that-outlasts-restarts"})
        (self.out / "accepted").mkdir(parents=True)
        self.start()
        self.origin = f"http://{LOOPBACK}:{self.port}"

    def add(self, files, owner=None):
        (inputs := self.folder / self.source).mkdir(exist_ok=True)
        for name, data in files.items():
            (inputs / f"{self.source}-{name}").write_bytes(data)
        paths = [inputs / f"{self.source}-{name}" for name in files]
        parse = ["parse", *paths, "--out", self.out, "--workers", 1, "--source", self.source]
        for command in ([*parse, *(["--owner", owner] if owner else [])], ["status", "--dir", self.out]):
            CliRunner().invoke(app, list(map(str, [*command, "--policy", self.policy])), catch_exceptions=False)

    def published(self, name):
        path = (self.out / "accepted" / f"{self.source}-{name}").with_suffix(".json")
        return Result(path).document if path.exists() else None

    def sign_in(self, page, name):
        page.goto(self.address)
        return login()


class StreamReviewServer(ReviewServer):
    """Kafka and PostgreSQL, with names and passwords behind a proxy that ends TLS."""

    def __init__(self, deployment):
        self.deployment = deployment
        users = {"PAGEGATE_REVIEW_USERS": "ana[*]:first,bo[staff]:second"}
        super().__init__(deployment.folder, [], deployment.env | users)
        deployment.start("all", PAGEGATE_POLICY=str(self.policy))
        ledger = [*PAGEGATE, "ledger", "run"]
        self.running.enter_context(program(self.folder / "ledger.log", ledger, env=self._env))
        self.start()
        self.origin = self.running.enter_context(tls_proxy(Certificates(self.folder / "tls"), self.port))

    def add(self, files, owner=None, access=()):
        metadata = Metadata(producer=self.source, owner=owner, access=access)
        names = {f"{self.source}-{name}": data for name, data in files.items()}
        for arrival in [self.deployment.submit(data, name, metadata, name) for name, data in names.items()]:
            self.deployment.verdict(arrival)

    def published(self, name):
        """What a subscriber holds, once it has read all that has been committed."""
        events = [each for each in self.deployment.everything() if each.document_id == f"{self.source}-{name}"]
        last = next((each for each in reversed(events) if isinstance(each, DocumentAccepted | DocumentWithdrawn)), None)
        return self.deployment.client.document(last) if isinstance(last, DocumentAccepted) else None

    def sign_in(self, page, name):
        page.goto(self.origin)
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill({"ana": "first", "bo": "second"}[name])
        with page.expect_navigation():
            page.keyboard.press("Enter")
        return name


@contextmanager
def tls_proxy(certificates, port):
    """Gives its origin. It adds no header, so the page has to work without being told of TLS."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificates.leaf.configure_cert(context)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                suppress(OSError),
                context.wrap_socket(self.request, server_side=True) as outer,
                socket.create_connection((LOOPBACK, port)) as inner,
            ):
                while data := (ready := select([outer, inner], [], [])[0][0]).recv(65536):
                    (inner if ready is outer else outer).sendall(data)

    with socketserver.ThreadingTCPServer((LOOPBACK, 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"https://{LOOPBACK}:{server.server_address[1]}"
        finally:
            server.shutdown()


class Operator:
    """A person with a browser of their own, on a small laptop."""

    def __init__(self, browser, site, name):
        self.site, self.errors = site, []
        self.page = browser.new_page(viewport={"width": 1280, "height": 720}, ignore_https_errors=True)
        self.page.set_default_timeout(TIMEOUT * 1000)
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.name = site.sign_in(self.page, name)

    def __call__(self, selector):
        return self.page.locator(selector)

    def list(self, rows, path="/?state=quarantined"):
        """Opens a list of the test's source, once the ledger has brought it to this length."""
        url = f"{self.site.origin}{path}{'&' if '?' in path else '?'}source={self.site.source}"
        eventually(lambda: self.page.goto(url) and self(".list a").count() == rows)

    def open(self, name, rows=1, state="quarantined"):
        self.list(rows, f"/?state={state}")
        with self.page.expect_navigation():
            self(f".list a:has-text('{name}')").click()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def go(self, *keys):
        """Presses keys that lead to another screen."""
        with self.page.expect_navigation():
            self.press(*keys)

    def sees(self, selector, text):
        expect(self(selector)).to_contain_text(text, timeout=TIMEOUT * 1000)
