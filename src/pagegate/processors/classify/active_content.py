"""Scripts and programs that a PDF starts in a viewer (ISO 32000, 12.6). pagegate itself runs none of them.

A form's own scripts are ordinary: those that format, check and add up fields, those on its buttons, and the functions
that they share in the name tree. A script on a link needs a click, and can do no more than a button's.
"""

from collections.abc import Iterator
from typing import Any

import pymupdf
from pymupdf import mupdf

from pagegate.processors.source import as_pdf

PdfObject = Any
SCRIPT, PROGRAM = "JavaScript", "Launch"
FIELD_EVENTS = frozenset({"K", "F", "V", "C", "Fo", "Bl", "E", "X", "D", "U"})
"""What a person does to a form field. Its other events, such as PO, come with the page."""


def find_active_content(document: pymupdf.Document) -> str | None:
    """What the file does, as the rest of a sentence."""
    pdf = as_pdf(document)
    catalog = pdf.pdf_trailer().pdf_dict_gets("Root")
    if catalog.pdf_dict_gets("NeedsRendering").pdf_to_bool():
        return "is a dynamic XFA form, whose pages only a script can draw"
    if _kinds(catalog.pdf_dict_gets("OpenAction")):
        return "runs a script or a program when it is opened"
    has_form = catalog.pdf_dict_getp("AcroForm/Fields").pdf_array_len() > 0
    if not has_form and any(_kinds(action) for _, action in _entries(mupdf.pdf_load_name_tree(pdf, _name(SCRIPT)))):
        return "runs a script when it is opened"
    for _, action in _entries(catalog.pdf_dict_gets("AA")):
        if _kinds(action) - ({SCRIPT} if has_form else set()):
            return "runs a script or a program when it is printed, saved or closed"
    for index in range(document.page_count):
        if what := _on_page(mupdf.pdf_lookup_page_obj(pdf, index), index + 1):
            return what
    return None


def _on_page(page: PdfObject, number: int) -> str | None:
    if any(_kinds(action) for _, action in _entries(page.pdf_dict_gets("AA"))):
        return f"runs a script or a program when page {number} is shown or left"
    for annotation in _items(page.pdf_dict_gets("Annots")):
        if PROGRAM in _kinds(annotation.pdf_dict_gets("A")):
            return f"has a link on page {number} that starts a program"
        for event, action in _entries(annotation.pdf_dict_gets("AA")):
            is_field = event in FIELD_EVENTS and annotation.pdf_dict_gets("Subtype").pdf_to_name() == "Widget"
            if _kinds(action) - ({SCRIPT} if is_field else set()):
                return f"has an annotation on page {number} that runs a script or a program without a click"
    return None


def _kinds(first: PdfObject) -> set[str]:
    """Which of scripts and programs an action starts, with all that follow it by /Next. Those may form a loop."""
    kinds, seen, waiting = set[str](), set[int](), [first]
    while waiting:
        action = waiting.pop()
        if not action.m_internal or (number := action.pdf_to_num()) in seen:
            continue
        seen |= {number} - {0}
        if action.pdf_is_array():
            waiting += _items(action)
        elif action.pdf_is_dict():
            kind, code = action.pdf_dict_gets("S").pdf_to_name(), action.pdf_dict_gets("JS")
            if kind == PROGRAM or code.pdf_is_stream() or code.pdf_to_text_string().strip():
                kinds.add(PROGRAM if kind == PROGRAM else SCRIPT)
            waiting.append(action.pdf_dict_gets("Next"))
    return kinds


def _name(name: str) -> PdfObject:
    return mupdf.pdf_new_name(name)


def _items(array: PdfObject) -> Iterator[PdfObject]:
    return (array.pdf_array_get(index) for index in range(array.pdf_array_len()))


def _entries(dictionary: PdfObject) -> Iterator[tuple[str, PdfObject]]:
    for index in range(dictionary.pdf_dict_len()):
        yield dictionary.pdf_dict_get_key(index).pdf_to_name(), dictionary.pdf_dict_get_val(index)
