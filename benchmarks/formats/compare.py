"""CPU and lost words on a folder of Office, HTML and CSV files, beside MarkItDown and Docling's backends.

    compare.py FOLDER WORK [PEERS_PYTHON]

PEERS_PYTHON has `markitdown[docx,pptx,xlsx]` and `docling-slim[format-office,format-web]`. LibreOffice prints each
file to a PDF in WORK, once. A word is lost if that print shows it and the tool's output does not have it. Each Word
file's elements are also held against those that pagegate reads from its print.
"""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
import unicodedata
from collections import Counter
from pathlib import Path

import pymupdf
from rapidfuzz import fuzz

KINDS = (".docx", ".pptx", ".xlsx", ".html", ".csv")
COMPARED = ("title", "heading", "paragraph", "list_item", "table", "caption", "code", "warning", "callout", "footnote")


def cpu_seconds(command, **options):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=False, stdout=subprocess.DEVNULL, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def words(text):
    return set(re.findall(r"[^\W_]{2,}", unicodedata.normalize("NFKC", text).casefold()))


def parse(files, out, *options):
    shutil.rmtree(out, ignore_errors=True)
    return cpu_seconds([sys.executable, "-m", "pagegate", "parse", *files, "--out", out, "--workers", "1", *options])


def elements(out, stem):
    return [each for path in out.glob(f"*ed/{stem}.json") for each in json.loads(path.read_bytes())["elements"]]


def print_to_pdf(files, folder):
    if missing := [file for file in files if not (folder / f"{file.stem}.pdf").exists()]:
        profile = f"-env:UserInstallation={(folder / 'profile').resolve().as_uri()}"
        cpu_seconds(["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder, *missing])


def report_peers(files, work, python):
    seconds = {"pagegate": parse(files, work / "pagegate", "--ocr", "never")}
    found = {"pagegate": {file: " ".join(e["text"] for e in elements(work / "pagegate", file.stem)) for file in files}}
    searchable = {file: [e for e in elements(work / "pagegate", file.stem) if e["searchable"]] for file in files}
    found["pagegate, searchable text alone"] = {file: " ".join(e["text"] for e in searchable[file]) for file in files}
    for peer in ("markitdown", "docling") if python else ():
        shutil.rmtree(out := work / peer, ignore_errors=True)
        out.mkdir()
        # With no programs on its path, Docling does not start LibreOffice to draw shapes.
        environment = os.environ | {"PATH": "", "ORT_DISABLE_TELEMETRY": "1"}
        seconds[peer] = cpu_seconds([python, Path(__file__).with_name("peer.py"), peer, out, *files], env=environment)
        found[peer] = {file: "".join(path.read_text() for path in out.glob(f"{file.stem}.md")) for file in files}
    shown = {f: words(" ".join(page.get_text() for page in pymupdf.open(work / f"prints/{f.stem}.pdf"))) for f in files}
    totals = Counter()
    for file in files:
        totals[file.suffix] += len(shown[file])
    print(f"{len(files)} files | CPU s | lost words: {' | '.join(f'{kind} of {totals[kind]}' for kind in KINDS)}")
    for tool, texts in found.items():
        lost = Counter()
        for file in files:
            lost[file.suffix] += len(shown[file] - words(texts[file]))
        print(f"{tool} | {seconds[tool.partition(',')[0]]:.1f} | {' | '.join(str(lost[kind]) for kind in KINDS)}")


def report_prints(files, work):
    parse([work / f"prints/{file.stem}.pdf" for file in files], work / "printed", "--ocr", "never")
    total = same_text = same_type = 0
    for file in files:
        printed = elements(work / "printed", file.stem)
        for element in elements(work / "pagegate", file.stem):
            if element["searchable"] and element["type"] in COMPARED:
                twins = [each["type"] for each in printed if fuzz.ratio(each["text"], element["text"]) >= 85]
                headings = {"title", "heading"}
                total, same_text = total + 1, same_text + bool(twins)
                same_type += element["type"] in twins or (element["type"] in headings and bool(headings & set(twins)))
    print(f"Of {total} elements of Word files, {same_text} are in the print too, and {same_type} with the same type.")


if __name__ == "__main__":
    folder, work, python = *map(Path, sys.argv[1:3]), next(iter(sys.argv[3:]), None)
    files = sorted(file for file in folder.iterdir() if file.suffix in KINDS)
    print_to_pdf(files, work / "prints")
    report_peers(files, work, python)
    report_prints([file for file in files if file.suffix == ".docx"], work)
