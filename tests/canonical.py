"""Canonical documents written out by hand or made from gold, for tests that must not depend on the parser."""

from pagegate.evaluation.grid import make_cells
from pagegate.schemas.document import (
    FURNITURE,
    HEADINGS,
    BBox,
    Cell,
    Confidence,
    Document,
    Element,
    Page,
    Part,
    Relation,
    Revisions,
    Source,
    Table,
    TextSpan,
)
from pagegate.schemas.trace import Trace

WIDTH, HEIGHT = 600, 800


def bbox(x, y, width, height):
    points = [x * WIDTH, (1 - y - height) * HEIGHT, (x + width) * WIDTH, (1 - y) * HEIGHT]
    return BBox(normalized=[x, y, width, height], pdf_points=points)


def element(name, kind, text, box=(0.1, 0.1, 0.8, 0.05), page=1, under=(), source="native", sure=None, **relations):
    """Keywords such as `applies_to="step"` are relations."""
    where = bbox(*box)
    return Element(
        element_id=name,
        type=kind,
        order=0,
        text=text,
        searchable=kind not in FURNITURE,
        page=page,
        level=len(under) + 1 if kind == "heading" else None,
        heading_path=list(under),
        bbox=where,
        parts=[Part(page=page, bbox=where)],
        text_spans=[TextSpan(source=source, text=text, page=page, bbox=where, confidence=sure, engine="ppocr")],
        relations=[Relation(type=relation, target=target) for relation, target in relations.items()],
        confidence=Confidence(text=sure),
    )


def table(name, rows, header_rows=1, label_columns=0, box=(0.1, 0.5, 0.8, 0.2), **options):
    """`<` and `^` join a place to the cell on its left or above. The cells share the box evenly."""
    x, y, width, height = box
    across, down = width / len(rows[0]), height / len(rows)
    made = element(name, "table", " ".join(text for row in rows for text in row), box, **options)
    cells = [
        Cell(
            cell_id=f"{name}-{cell.row}-{cell.col}",
            page=made.page,
            bbox=bbox(x + cell.col * across, y + cell.row * down, cell.col_span * across, cell.row_span * down),
            **vars(cell),
        )
        for cell in make_cells(rows, header_rows, label_columns)
    ]
    made.table = Table(rows=len(rows), columns=len(rows[0]), cells=cells)
    return made


def document(*elements, status="accepted", **fields):
    count = max((part.page for each in elements for part in each.parts), default=1)
    trace = Trace(timings={"extract": 0.01})
    return Document(
        **{
            "document_id": "manual",
            "document_version_id": "version-1",
            "status": status,
            "source": Source(name="manual.pdf", producer="plant", sha256="ab" * 32, page_count=count),
            "revisions": Revisions(parser="1.2.3", policy="policy-1"),
            "pages": [
                Page(page=n + 1, page_type="born_digital", width=WIDTH, height=HEIGHT, trace=trace)
                for n in range(count)
            ],
            "elements": [each.model_copy(update={"order": order}) for order, each in enumerate(elements)],
            **fields,
        }
    )


def flawless(gold):
    """What a parser would give that made no mistake, with every line read by a confident OCR."""
    elements, under = [], []
    for number, keyed in enumerate(gold.content.elements):
        under = [] if keyed.type in HEADINGS else under
        made = element(f"e{number}", keyed.type, gold.text(keyed), keyed.box, keyed.page, under, "ocr", 0.995)
        made.parts = [Part(page=place.page, bbox=bbox(*place.box)) for place in keyed.places]
        made.confidence.layout = 0.995
        if keyed.type == "footnote":
            made.relations = [Relation(type="footnote_of", target=elements[-1].element_id)]
        if keyed.table:
            grid = gold.grids[keyed.table.csv]
            places = {(place.row, place.col): place for place in keyed.table.cells}
            cells = [
                Cell(cell_id=f"e{number}-{index}", page=place.page, bbox=bbox(*place.box), **vars(cell))
                for index, cell in enumerate(grid.cells)
                for place in [places.get((cell.row, cell.col), keyed)]
            ]
            made.table = Table(rows=grid.shape[0], columns=grid.shape[1], cells=cells)
        elements.append(made)
        under = [keyed.text] if keyed.type in HEADINGS else under
    return document(*elements)
