from elements import holding, in_order, of_type
from pdfs import CODES, PROSE, Sheet


def tagged(*blocks):
    """A page from (tag, x, y, text), with the tags in the order given."""
    sheet = Sheet()
    pdf, page = sheet.document, sheet.page
    root, tags, streams = pdf.get_new_xref(), [], []
    for _, x, y, text in blocks:
        before = len(page.get_contents())
        streams.append(sheet.paragraph(x, y, text, 220).page.get_contents()[before:])
    for number, (name, *_) in enumerate(blocks):
        first, last = streams[number][0], streams[number][-1]
        pdf.update_stream(first, f"/{name} <</MCID {number}>> BDC ".encode() + pdf.xref_stream(first))
        pdf.update_stream(last, pdf.xref_stream(last) + b" EMC")
        tags.append(pdf.get_new_xref())
        pdf.update_object(tags[-1], f"<</Type/StructElem/S/{name}/P {root} 0 R/Pg {page.xref} 0 R/K[{number}]>>")
    kids = " ".join(f"{tag} 0 R" for tag in tags)
    pdf.update_object(root, f"<</Type/StructTreeRoot/K[{kids}]/ParentTree<</Nums[0[{kids}]]>>>>")
    pdf.xref_set_key(pdf.pdf_catalog(), "StructTreeRoot", f"{root} 0 R")
    pdf.xref_set_key(page.xref, "StructParents", "0")
    return sheet


def test_a_tagged_heading_is_one_whatever_it_looks_like(pipeline):
    document = pipeline.parse(tagged(("P", 72, 100, PROSE), ("H2", 72, 200, "seals."), ("P", 72, 230, CODES)))
    assert of_type(document, "heading") == ["seals."]


def test_a_paragraph_with_a_headings_tag_is_no_heading(pipeline):
    assert of_type(pipeline.parse(tagged(("H1", 72, 100, PROSE))), "paragraph") == [PROSE]


def test_a_tagged_item_needs_no_bullet(pipeline):
    assert of_type(pipeline.parse(tagged(("P", 72, 100, PROSE), ("LI", 72, 220, CODES))), "list_item") == [CODES]


def test_a_folded_leaflet_is_read_in_the_order_of_its_tags(pipeline):
    document = pipeline.parse(tagged(("P", 320, 100, CODES), ("P", 60, 100, PROSE)))
    assert in_order(document, "E417", "night shift")
    assert "tags" in holding(document, "E417").explanation.place


def test_tags_that_run_up_a_column_are_not_believed(pipeline):
    assert in_order(pipeline.parse(tagged(("P", 60, 300, CODES), ("P", 60, 100, PROSE))), "night shift", "E417")
