"""The server's time for one withheld part: `python benchmarks/review.py PDF`.

Scanned pages whose text layers clash with their pictures are put after the PDF's own. Each part that this withholds is
then opened, drawn and settled through the review page's routes, as a reviewer would.
"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pymupdf
from fastapi.testclient import TestClient

from pagegate.review.backends import open_backend
from pagegate.review.web.access import Authenticator
from pagegate.review.web.app import create_app
from pagegate.review.web.page_images import PageRenderer

SCANS = 7


def with_scans(source: Path, target: Path) -> int:
    document = pymupdf.open(source)
    for number in range(SCANS):
        text = f"Alarm E41{number} sounds when the inlet valve is shut before the pump has stopped."
        (original := pymupdf.open().new_page(width=595, height=160)).insert_text((72, 70), text)
        page = document.new_page(width=595, height=160)
        page.insert_image(page.rect, pixmap=original.get_pixmap(dpi=200))
        page.insert_text((72, 70), text.replace("E41", "E47"), render_mode=3)
    document.save(target)
    return document.page_count


def settle_next(client: TestClient) -> bool:
    page = client.get("/parts/next").text
    if not (part := re.search(r'data-verdict="(\w+)".*?data-part="(\w+)"', page, re.DOTALL)):
        return False
    for image in re.findall(r'<image href="([^"]+)"', page):
        client.get(image).raise_for_status()
    decision = {"action": "settle", "corrections": [{"target": part[2], "text": "[withheld]"}]}
    [sent] = client.post("/actions", json={"decision": decision, "verdicts": [part[1]]}).json()
    assert not client.post("/outcomes", json=[sent["action_id"]]).json()[sent["action_id"]]["refused"]
    return True


def main(source: Path, scratch: Path) -> None:
    pages, out = with_scans(source, scratch / "document.pdf"), scratch / "out"
    parse = [sys.executable, "-m", "pagegate", "parse", scratch / "document.pdf", "--out", out, "--workers", "1"]
    subprocess.run(parse, check=True, capture_output=True)
    with (
        closing(open_backend(out, None)) as backend,
        closing(PageRenderer(backend.settings, backend.store)) as renderer,
    ):
        authenticator = Authenticator(backend.settings, "localhost")
        client = TestClient(create_app(backend, renderer, authenticator))
        client.get(f"/token/{authenticator.token}", headers={"Accept": "text/html"})
        times = [(time.perf_counter(), time.process_time())]
        while settle_next(client):
            times.append((time.perf_counter(), time.process_time()))
    wall, cpu = (statistics.median(b - a for a, b in pairwise(each)) for each in zip(*times, strict=True))
    print(f"{pages} pages, {len(times) - 1} parts. Each: {wall:.2f} s, with {cpu:.2f} s of CPU outside the sandbox.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
