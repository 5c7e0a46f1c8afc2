"""How soon `pagegate serve` answers a one-page PDF, and whether many clients at once lose anything.

python benchmarks/serve.py             starts a server of its own, with no services
python benchmarks/serve.py --stream    uses PAGEGATE_API_URL and PAGEGATE_API_TOKEN, as `pagegate up` gives them
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import pymupdf
import typer

PROSE = "Close the supply valve before you open the housing, and let the pump cool for an hour. " * 25


def one_page() -> tuple[str, bytes]:
    """A page that no server has seen, and a word that only it holds."""
    word, document = uuid.uuid4().hex[:12], pymupdf.open()
    page = document.new_page()
    page.insert_text((72, 90), f"Pump {word}", fontsize=18, fontname="hebo")
    page.insert_textbox((72, 110, 520, 760), PROSE, fontsize=11)
    return word, document.tobytes()


def measure(url: str, token: str, requests: int, clients: int) -> None:
    http = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=700)

    def send(page: tuple[str, bytes]) -> tuple[float, bool]:
        start = time.perf_counter()
        answer = http.post("/v1/documents", content=page[1], params={"wait": True, "timeout": 600})
        seconds = time.perf_counter() - start
        return seconds, answer.status_code == 200 and page[0] in http.get(f"{answer.json()['url']}/markdown").text

    alone = [send(one_page()) for _ in range(requests)]
    pages, start = [one_page() for _ in range(4 * clients)], time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        together = list(pool.map(send, pages))
    cuts = statistics.quantiles([seconds for seconds, _ in alone], n=20)
    figures = {"p50_s": cuts[9], "p95_s": cuts[18], "documents_per_s": len(pages) / (time.perf_counter() - start)}
    lost = sum(not whole for _, whole in alone + together)
    print(json.dumps({name: round(value, 3) for name, value in figures.items()} | {"clients": clients, "lost": lost}))


def main(stream: bool = False, requests: int = 100, clients: int = 50) -> None:
    if stream:
        measure(os.environ["PAGEGATE_API_URL"], os.environ["PAGEGATE_API_TOKEN"], requests, clients)
        return
    token = uuid.uuid4().hex
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pagegate", "serve", "--dir", folder, "--port", "0"]
        env = os.environ | {"PAGEGATE_API_TOKEN": token}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
            try:
                measure(re.search(r"http://[\d.:]+", server.stdout.readline())[0], token, requests, clients)
            finally:
                server.terminate()


if __name__ == "__main__":
    typer.run(main)
