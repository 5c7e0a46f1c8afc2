"""Servers on loopback for the tests of deployment: stand-ins written here, and real programs."""

import base64
import json
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import trustme
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_pem_private_key
from stack import eventually

from pagegate.connectors.services.local import listens
from pagegate.schemas.avro import fingerprint_of

LOOPBACK = "127.0.0.1"


def free_ports(count):
    sockets = [socket.create_server((LOOPBACK, 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def status_of(url, **options):
    try:
        return httpx.get(url, trust_env=False, **options).status_code
    except httpx.TransportError:
        return None


class Certificates:
    """An authority of our own, and a certificate from it for loopback. The key is in PKCS #8, for Java's sake."""

    def __init__(self, folder):
        authority = trustme.CA()
        self.leaf = authority.issue_cert(LOOPBACK)
        self.ca, self.cert, self.key = folder / "ca.crt", folder / "public.crt", folder / "private.key"
        folder.mkdir(parents=True, exist_ok=True)
        authority.cert_pem.write_to_path(self.ca)
        self.leaf.cert_chain_pems[0].write_to_path(self.cert)
        key = load_pem_private_key(self.leaf.private_key_pem.bytes(), None)
        self.key.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))


@contextmanager
def program(log, command, port=None, **options):
    """A process that ends with the block. With a port, the block starts once that listens."""
    with log.open("w") as output:
        process = subprocess.Popen([str(part) for part in command], stdout=output, stderr=output, **options)
    process.log = log
    try:
        if port:
            eventually(lambda: listens(port) or process.poll() is not None)
            assert process.poll() is None, log.read_text()[-3000:]
        yield process
    finally:
        process.kill()
        process.wait()


def printed(process, text):
    """Waits until the process has printed this, and returns all that it has printed."""
    eventually(lambda: text in process.log.read_text() or process.poll() is not None)
    assert text in process.log.read_text(), process.log.read_text()[-3000:]
    return process.log.read_text()


@contextmanager
def http_server(answer, certificates=None, **headers):
    """`answer(path, headers, body)` gives a status and a body. The server has a `url`, and the paths `asked`."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            server.asked.append(self.path)
            status, body = answer(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
            data = (body if isinstance(body, str) else json.dumps(body)).encode()
            self.send_response(status)
            for name, value in {"Content-Length": str(len(data)), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        server.asked, server.url = [], f"{'https' if certificates else 'http'}://{LOOPBACK}:{server.server_port}"
        if certificates:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificates.leaf.configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class StandInRegistry:
    """The calls of Confluent's registry API that the codec makes. Its IDs are unlike the package's own."""

    def __init__(self, login=None):
        self.login, self.down = login and "Basic " + base64.b64encode(login.encode()).decode(), False
        self.schemas, self.subjects = {}, {}

    def __call__(self, path, headers, body):
        if self.down:
            return 503, {"error_code": 50003, "message": "No leader"}
        if self.login and headers["Authorization"] != self.login:
            return 401, {"error_code": 401, "message": "Unauthorized"}
        match path.partition("?")[0].split("/")[1:]:
            case ["schemas", "ids", number] if int(number) in self.schemas:
                return 200, {"schema": self.schemas[int(number)]}
            case ["subjects", _, "versions"] if not body:
                return 200, [1]
            case ["subjects", subject, *registering]:
                text = json.loads(body)["schema"]
                key = subject, fingerprint_of(json.loads(text))
                if registering and key not in self.subjects:
                    self.subjects[key] = 700 + len(self.schemas)
                    self.schemas[self.subjects[key]] = text
                if key in self.subjects:
                    return 200, {"id": self.subjects[key]}
        return 404, {"error_code": 40403, "message": "Schema not found"}
