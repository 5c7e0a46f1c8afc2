"""All that is exported of a document, for tests that some text is nowhere in it."""

from pagegate import to_chunks
from pagegate.exports.html import to_html
from pagegate.exports.layoutparser import to_layoutparser
from pagegate.exports.markdown import to_markdown
from pagegate.exports.rows import to_rows


def every_export(document):
    """As one text. The loaders for LangChain and LlamaIndex give only the fields of chunks."""
    records = [each.model_dump_json() for each in (*to_rows(document), *to_chunks(document))]
    pages = [to_markdown(document, inlines=True), to_html(document, furniture=True), str(to_layoutparser(document))]
    return "\n".join(pages + records)
