"""Pages in the JSON that `layoutparser.load_json` and `load_dict` read."""

from typing import Any

from pagegate.exports.context import parts_of
from pagegate.schemas.document import ANNOTATION, STRUCK, Document
from pagegate.schemas.geometry import Box


def to_layoutparser(document: Document) -> dict[int, dict[str, Any]]:
    """One layout for each page, by its number. Boxes are in points, from the top left of the page as displayed.

    An element that runs over columns or pages is a block for each part. The first has the text, and is the parent of
    the others. Struck text and comments keep their boxes and have no text.
    """
    pages = {page.page: page for page in document.pages}
    blocks: dict[int, list[dict[str, Any]]] = {number: [] for number in pages}
    for element in document.elements if pages else ():
        following = next((relation.target for relation in element.relations if relation.type == "next"), None)
        for index, part in enumerate(parts_of(element)):
            page = pages[part.page]
            corners = Box.of_region(part.bbox.normalized, page.width, page.height)
            block = {
                **{name: round(value, 2) for name, value in zip(("x_1", "y_1", "x_2", "y_2"), corners, strict=True)},
                "block_type": "rectangle",
                "type": element.type.value,
                "score": element.confidence.layout,
            }
            if index:
                block |= {"id": f"{element.element_id}/{index}", "parent": element.element_id, "text": ""}
            else:
                text = "" if element.role in (STRUCK, ANNOTATION) else element.text
                block |= {"id": element.element_id, "next": following, "text": text}
            blocks[part.page].append(block)
    about = {"document_id": document.document_id, "document_version_id": document.document_version_id}
    return {
        number: {
            "page_data": {"width": page.width, "height": page.height, "index": number - 1, **about},
            "blocks": blocks[number],
        }
        for number, page in pages.items()
    }
