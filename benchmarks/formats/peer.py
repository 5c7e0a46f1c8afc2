"""Converts files to Markdown with a peer, in one process. It runs under the peers' own Python.

peer.py markitdown|docling OUT FILE...
"""

import sys
from pathlib import Path


def markitdown():
    from markitdown import MarkItDown

    converter = MarkItDown()
    return lambda path: converter.convert(path).markdown


def docling():
    """Its backends alone, without the pipeline or any model."""
    from importlib import import_module

    from docling.datamodel.base_models import InputFormat
    from docling.datamodel.document import InputDocument
    from docling_core.types.doc import ContentLayer

    backends = {
        "docx": "msword_backend.MsWordDocumentBackend",
        "pptx": "mspowerpoint_backend.MsPowerpointDocumentBackend",
        "xlsx": "msexcel_backend.MsExcelDocumentBackend",
        "html": "html_backend.HTMLDocumentBackend",
        "csv": "csv_backend.CsvDocumentBackend",
    }

    def convert(path):
        module, _, name = backends[path.suffix[1:]].partition(".")
        backend = getattr(import_module(f"docling.backend.{module}"), name)
        opened = InputDocument(path, InputFormat(path.suffix[1:]), backend, filename=path.name)
        layers = {ContentLayer.BODY, ContentLayer.FURNITURE, ContentLayer.NOTES}
        return opened._backend.convert().export_to_markdown(included_content_layers=layers, traverse_pictures=True)

    return convert


if __name__ == "__main__":
    convert = {"markitdown": markitdown, "docling": docling}[sys.argv[1]]()
    for path in map(Path, sys.argv[3:]):
        try:
            Path(sys.argv[2], f"{path.stem}.md").write_text(convert(path))
        except Exception as error:
            print(f"{sys.argv[1]} failed on {path.name}: {error!r}"[:200], file=sys.stderr)
