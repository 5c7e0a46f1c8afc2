"""How much damage the gate stops: `python benchmarks/damage.py OUT...`, on the accepted results of `pagegate parse`.

Each kind in damages.py is done once to each document that it applies to. Exits 1 if a kind is stopped under 95% of
the time. With --misses, the documents that got through are named.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

from damages import DAMAGES, relink

from pagegate.connectors.files import announce
from pagegate.connectors.store.folder import local_file
from pagegate.processors.contract import Context
from pagegate.processors.gate import gate
from pagegate.schemas.document import Document
from pagegate.schemas.events import Job
from pagegate.schemas.policy import Policy

TARGET = 0.95
CONTEXT = Context(store=None, policy=Policy())


def codes(document: Document, path: Path) -> set[str]:
    arrival = announce(path, local_file(path), document.metadata, [])
    gate(
        document,
        Job(arrival=arrival, document_version_id="", sha256="", page_count=document.source.page_count),
        CONTEXT,
    )
    return {reason.code for reason in (*document.reasons, *document.withheld)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    results: dict[str, dict[Path, set[str]]] = defaultdict(dict)
    documents = pages = seconds = 0
    for path in (path for output in options.outputs for path in sorted(output.glob("accepted/*.json"))):
        good = Document.model_validate_json(data := path.read_bytes())
        start = time.process_time()
        if good.withheld or codes(good, path):
            continue  # It has doubts already, or was accepted by hand or under another policy.
        documents, pages, seconds = documents + 1, pages + len(good.pages), seconds + time.process_time() - start
        for name, damage in DAMAGES.items():
            document = Document.model_validate_json(data)
            if damage(document, Random(f"{name} {path.name}")):
                relink(document)
                results[name][path] = codes(document, path)

    print(f"{documents:,} good documents of {pages:,} pages, gated in {1000 * seconds / max(pages, 1):.2f} ms a page\n")
    print("| damage | documents | stopped | mostly as |\n|---|---|---|---|")
    worst = 1.0 if documents else 0.0
    for name in (name for name in DAMAGES if results[name]):
        stopped = sum(map(bool, results[name].values())) / len(results[name])
        usual = Counter(code for found in results[name].values() for code in sorted(found)).most_common(1)
        print(f"| {name} | {len(results[name])} | {stopped:.1%} | {''.join(f'`{code}`' for code, _ in usual)} |")
        worst = min(worst, stopped)
    for name in DAMAGES if options.misses else ():
        if missed := [path.stem for path, found in results[name].items() if not found]:
            print(f"{name}: {' '.join(missed)}")
    return int(worst < TARGET)


if __name__ == "__main__":
    sys.exit(main())
