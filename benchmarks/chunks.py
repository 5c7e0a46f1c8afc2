"""The sizes of chunks, and the CPU time to make them: `chunks.py OUT CHUNKS.jsonl [--tokenizer NAME]`.

OUT is a folder that `pagegate parse` wrote; its quarantined documents count too. CHUNKS.jsonl is written for a
retrieval scorer. With a tokenizer, it also says how long the default chunks are in that tokenizer's tokens.
"""

import json
import statistics
import time
from pathlib import Path

import typer

import pagegate
from pagegate.connectors.results import Result, find_results
from pagegate.exports.chunks.budget import Budget


def main(results: Path, out: Path, tokenizer: str | None = None) -> None:
    documents = [Result(path).document for path in find_results([results])]
    start = time.process_time()
    chunks = [chunk for document in documents for chunk in pagegate.to_chunks(document)]
    seconds = time.process_time() - start
    out.write_text("".join(f"{chunk.model_dump_json()}\n" for chunk in chunks), encoding="utf-8")
    count = Budget.of(None, None, tokenizer).count
    tokens = [count(chunk.text) for chunk in chunks]
    figures = {
        "chunks": len(chunks),
        "cpu_ms_per_page": round(1000 * seconds / sum(len(document.pages) for document in documents), 2),
        "under_50_characters": round(statistics.mean(len(chunk.body) < 50 for chunk in chunks), 3),
        "median_tokens": statistics.median(tokens),
        "most_tokens": max(tokens),
        "over_512_tokens": sum(each > 510 for each in tokens),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    typer.run(main)
