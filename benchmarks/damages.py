"""Ways to spoil a good result. Each changes a document in place, or returns False if it does not apply to it.

A damage keeps the document consistent with itself, as a faulty parser would: spans follow the text, and the order is
linked anew. Those named "in the text layer" spoil the gate's evidence too, which leaves it only the text to judge by.
"""

import re
import string
from itertools import groupby, pairwise

from pagegate.processors.tables.elements import table_text
from pagegate.schemas.document import BBox, Relation

FLOW = ("heading", "paragraph", "list_item")
LATIN, CYRILLIC = string.ascii_lowercase, "абцдефгхийклмнопярстужвьыз"
DAMAGES = {}


def damage(function):
    DAMAGES[function.__name__.replace("_", " ")] = function
    return function


def relink(document):
    kept = {element.element_id for element in document.elements}
    for order, element in enumerate(document.elements):
        element.order = order
        element.relations = [each for each in element.relations if each.type != "next" and each.target in kept]
    for element, following in pairwise(each for each in document.elements if each.searchable):
        element.relations.append(Relation(type="next", target=following.element_id))


def prose(document, length=80):
    return [each for each in document.elements if each.type == "paragraph" and len(each.text) >= length]


def a_page_of_prose(document, rng):
    """The number of a page that has at least two lines of it."""
    return rng.choice(found).page if (found := prose(document, 150)) else None


def a_table(document, rng):
    found = [each for each in document.elements if each.table and each.table.rows > 2 and each.table.columns > 1]
    return rng.choice(found) if found else None


def rewrite(document, rng, change, *, evidence=False):
    """Changes all text on one page."""
    if not (page := a_page_of_prose(document, rng)):
        return False
    before = [element.text for element in prose(document, 150) if element.page == page]
    for element in document.elements:
        if element.page == page:
            for each in (element, *element.text_spans, *(element.table.cells if element.table else ())):
                each.text = change(each.text)
            element.text = table_text(element.table) if element.table else element.text
    for run in document.pages[page - 1].trace.ink if evidence else ():
        run.text = change(run.text)
    return any(sum(a != b for a, b in zip(text, change(text), strict=False)) > len(text) / 4 for text in before)


def move(document, rng, dx, dy):
    """Moves every box of one page, and keeps them on it."""
    if not (page := a_page_of_prose(document, rng)):
        return False
    for element in document.elements:
        cells = element.table.cells if element.table else ()
        for each in (element, *element.parts, *element.text_spans, *cells):
            if each.page == page:
                x, y, width, height = each.bbox.normalized
                moved = [min(max(x + dx, 0), 1 - width), min(max(y + dy, 0), 1 - height), width, height]
                each.bbox = BBox(normalized=moved, pdf_points=each.bbox.pdf_points)
    return True


def columns(document):
    """Pairs of paragraphs that stand side by side, for at least four lines."""
    whole = [each for each in prose(document) if len(each.parts) == 1]
    for index, left in enumerate(whole):
        for right in (each for each in whole[index + 1 :] if each.page == left.page):
            (x, y, width, height), (other_x, other_y, _, other_height) = left.bbox.normalized, right.bbox.normalized
            shared = min(y + height, other_y + other_height) - max(y, other_y)
            if x + width < other_x and shared > 4 * left.text_spans[0].bbox.normalized[3]:
                yield left, right


def set_cells(element, cells):
    element.table.cells = cells
    element.text = table_text(element.table)


@damage
def page_dropped(document, rng):
    page = document.pages.pop(rng.randrange(len(document.pages))).page
    document.elements = [each for each in document.elements if each.page != page]
    return True


@damage
def page_emptied(document, rng):
    page = a_page_of_prose(document, rng)
    document.elements = [each for each in document.elements if each.page != page]
    return bool(page)


@damage
def paragraph_dropped(document, rng):
    if found := prose(document):
        document.elements.remove(rng.choice(found))
    return bool(found)


@damage
def half_a_scan_not_read(document, rng):
    """OCR found nothing in the lower half of the text, so none of that reached layout."""
    page = rng.choice(document.pages)
    own = sorted(
        (each for each in document.elements if each.page == page.page), key=lambda each: each.bbox.normalized[1]
    )
    if page.page_type != "scanned" or any(len(each.parts) > 1 for each in own):
        return False
    whole, gone = sum(len(each.text) for each in own), []
    while own and sum(len(each.text) for each in gone) < whole / 2:
        gone.append(own.pop())
    for element in gone:
        document.elements.remove(element)
        x, y, width, height = element.bbox.normalized
        page.trace.ink = [
            run
            for run in page.trace.ink
            if not (x < run.box[0] + run.box[2] / 2 < x + width and y < run.box[1] + run.box[3] / 2 < y + height)
        ]
    return bool(gone)


@damage
def last_line_cut_off(document, rng):
    if found := [each for each in prose(document, 150) if len(each.text_spans[-1].text) >= 20]:
        element = rng.choice(found)
        element.text = element.text[: -len(element.text_spans.pop().text)]
    return bool(found)


@damage
def paragraph_repeated(document, rng):
    if found := prose(document):
        element = rng.choice(found)
        document.elements.insert(element.order, element.model_copy(update={"element_id": "again"}, deep=True))
    return bool(found)


@damage
def letters_garbled(document, rng):
    """One letter in twenty of one paragraph."""
    if found := prose(document):
        element = rng.choice(found)
        element.text = re.sub(r"\w", lambda c: rng.choice(LATIN) if rng.random() < 0.05 else c[0], was := element.text)
    return bool(found) and element.text != was


@damage
def one_digit_changed(document, rng):
    if found := [each for each in document.elements if each.type in FLOW and re.search("[0-9]", each.text)]:
        element = rng.choice(found)
        element.text = re.sub("[0-9]", lambda digit: str((int(digit[0]) + 1) % 10), element.text, count=1)
    return bool(found)


@damage
def spaces_lost(document, rng):
    return rewrite(document, rng, lambda text: text.replace(" ", ""))


@damage
def read_in_the_wrong_language(document, rng):
    swap = str.maketrans(LATIN + CYRILLIC, CYRILLIC + LATIN)
    return rewrite(document, rng, lambda text: re.sub("[가-힣]", lambda c: LATIN[ord(c[0]) % 26], text.translate(swap)))


@damage
def letters_swapped_in_the_text_layer(document, rng):
    """A font whose map is wrong."""
    swap = {ord(a): b for abc in (LATIN, CYRILLIC) for a, b in zip(abc, rng.sample(abc, len(abc)), strict=True)}
    return rewrite(document, rng, lambda text: text.translate(swap), evidence=True)


@damage
def wrong_encoding_in_the_text_layer(document, rng):
    if not prose(document, 150) or document.language not in ("ko", "ru"):
        return False
    return rewrite(document, rng, lambda text: text.encode().decode("cp1252", errors="replace"), evidence=True)


@damage
def columns_interleaved(document, rng):
    if found := list(columns(document)):
        left, right = rng.choice(found)
        document.elements.remove(right)
        left.text_spans = sorted(left.text_spans + right.text_spans, key=lambda span: span.bbox.normalized[1])
        left.text = " ".join(span.text for span in left.text_spans)
        boxes = left.bbox.normalized, right.bbox.normalized
        x, y = (min(box[axis] for box in boxes) for axis in (0, 1))
        far = [max(box[axis] + box[axis + 2] for box in boxes) for axis in (0, 1)]
        left.bbox.normalized = left.parts[0].bbox.normalized = [x, y, far[0] - x, far[1] - y]
    return bool(found)


@damage
def paragraphs_sorted_by_height(document, rng):
    """The usual fault on two columns. It counts where it makes the reader change column at least three times."""
    if not (found := list(columns(document))):
        return False
    page = rng.choice(found)[0].page
    document.elements.sort(key=lambda each: (each.page, each.bbox.normalized[1] if each.page == page else 0))
    sides = (each.bbox.normalized[0] > 0.4 for each in prose(document) if each.page == page)
    return len(list(groupby(sides))) > 3


@damage
def two_paragraphs_swapped(document, rng):
    found = [(a, b) for a, b in pairwise(prose(document)) if b.order == a.order + 1]
    if found:
        a, b = rng.choice(found)
        document.elements[a.order], document.elements[b.order] = b, a
    return bool(found)


@damage
def boxes_shifted_down(document, rng):
    return move(document, rng, 0, 0.03)


@damage
def boxes_shifted_sideways(document, rng):
    return move(document, rng, rng.choice((-0.03, 0.03)), 0)


@damage
def boxes_of_two_paragraphs_exchanged(document, rng):
    if found := [(a, b) for a, b in pairwise(prose(document)) if a.page == b.page and len(a.parts + b.parts) == 2]:
        a, b = rng.choice(found)
        a.bbox, a.parts, b.bbox, b.parts = b.bbox, b.parts, a.bbox, a.parts
    return bool(found)


@damage
def box_off_the_page(document, rng):
    element = rng.choice(document.elements)
    element.bbox.normalized[rng.randrange(2)] += 1
    return True


@damage
def header_row_lost(document, rng):
    element = a_table(document, rng)
    if not element or not any(cell.role == "column_header" and not cell.row for cell in element.table.cells):
        return False
    for cell in element.table.cells:
        cell.row, cell.row_span = (cell.row - 1, cell.row_span) if cell.row else (0, cell.row_span - 1)
    for join in element.table.joins:
        join.row -= 1
    element.table.rows -= 1
    set_cells(element, [cell for cell in element.table.cells if cell.row_span])
    return True


@damage
def table_row_lost(document, rng):
    element = a_table(document, rng)
    cells = element.table.cells if element else []
    if not cells or any(cell.row_span > 1 for cell in cells):
        return False
    row = rng.choice([cell.row for cell in cells if cell.row and cell.text])
    set_cells(element, [cell for cell in cells if cell.row != row])
    for each in (*element.table.cells, *element.table.joins):
        each.row -= each.row > row
    element.table.rows -= 1
    return True


@damage
def two_values_exchanged(document, rng):
    element = a_table(document, rng)
    cells = element.table.cells if element else []
    if found := [(a, b) for a, b in pairwise(cells) if a.row == b.row and a.text and b.text and a.text != b.text]:
        a, b = rng.choice(found)
        a.text, b.text = b.text, a.text
        set_cells(element, cells)
    return bool(found)


@damage
def last_rows_a_column_short(document, rng):
    if element := a_table(document, rng):
        table = element.table
        for cell in table.cells:
            cell.col -= bool(cell.col) and cell.row > table.rows // 2
    return bool(element)
