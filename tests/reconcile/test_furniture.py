import pytest
from elements import holding, of_type, searchable
from pdfs import CODES, PROSE, Sheet


def book(pages, decorate):
    sheet = Sheet()
    for number in range(1, pages + 1):
        if number > 1:
            sheet.next_page()
        decorate(sheet.paragraph(72, 150, f"Sheet {number} begins. {PROSE}"), number)
    return sheet


@pytest.mark.parametrize("size, font", [(8, "helv"), (11, "helv"), (12, "hebo")])
def test_what_repeats_at_the_edge_is_kept_but_not_searchable(pipeline, size, font):
    def decorate(sheet, number):
        sheet.text(72, 70, "Pump manual", size, font).text(72, 780, f"Rev. C | Confidential | Page {number} of 3", size)

    document = pipeline.parse(book(3, decorate))
    assert of_type(document, "header") == ["Pump manual"] * 3
    assert len(of_type(document, "footer")) == 3
    assert searchable(document) == [f"Sheet {number} begins. {PROSE}" for number in (1, 2, 3)]
    assert document.printed_labels == {"revision": "C", "classification": "Confidential"}


@pytest.mark.parametrize(
    "footer, labels",
    [
        ("개정 3 / 대외비", {"revision": "3", "classification": "대외비"}),
        ("Редакция 2.1", {"revision": "2.1"}),
        ("Internal combustion engines", {}),
    ],
)
def test_labels_are_lifted_from_a_single_pages_footer(pipeline, footer, labels):
    document = pipeline.parse(Sheet().paragraph(72, 150, PROSE).text(72, 800, footer, 8))
    assert (of_type(document, "footer"), document.printed_labels) == ([footer], labels)


@pytest.mark.parametrize("number", ["7", "- 7 -", "vii", "Page 7 of 9", "Стр. 7"])
def test_page_numbers(pipeline, number):
    assert of_type(pipeline.parse(Sheet().paragraph(72, 150, PROSE).text(280, 800, number)), "page_number") == [number]


@pytest.mark.parametrize(
    "y, text, options",
    [
        (50, "Work order WO-2291", {}),
        (50, "Pump care", {"font": "hebo", "size": 13}),
        (50, "PUMP 3", {"font": "hebo"}),
        (50, "The text of page 1", {}),
        (800, "Never run the pump above 80 mTorr.", {"size": 8}),
        (800, "Total: 250", {}),
    ],
)
def test_text_near_the_edge_stays_searchable_without_a_sign_of_furniture(pipeline, y, text, options):
    assert holding(pipeline.parse(Sheet().paragraph(72, 150, PROSE).text(72, y, text, **options)), text).searchable


@pytest.mark.parametrize(
    "line, options", [("Section {}", {"font": "hebo", "size": 13}), ("Results", {"size": 24}), (CODES, {})]
)
def test_content_that_opens_every_page_is_no_header(pipeline, line, options):
    document = pipeline.parse(book(4, lambda sheet, number: sheet.text(72, 110, line.format(number), **options)))
    assert all(element.searchable for element in document.elements)


def test_a_logo_on_every_page_is_a_header(pipeline):
    def decorate(sheet, _):
        sheet.page.draw_circle((500, 60), 36, fill=(0, 0.3, 0.6))

    document = pipeline.parse(book(2, decorate))
    assert [(e.type, e.role) for e in document.elements if not e.searchable] == [("header", "logo")] * 2


def test_a_bold_line_at_the_edge_of_a_numbered_page_is_its_header(pipeline):
    sheet = Sheet().text(72, 45, "Appendices", font="hebo").paragraph(72, 110, PROSE).text(290, 805, "81")
    assert of_type(pipeline.parse(sheet), "header") == ["Appendices"]


def test_a_running_head_that_names_each_section_is_a_header(pipeline):
    heads = ["CARE", "CARE", "CARE", "1.2. SEALS", "1.3. VALVES", "1.4. FEES", "1.5. FORMS"]
    document = pipeline.parse(book(7, lambda sheet, number: sheet.text(72, 50, heads[number - 1], font="heit")))
    assert of_type(document, "header") == heads


def test_large_type_at_the_head_of_nearly_every_page_is_a_header(pipeline):
    document = pipeline.parse(book(6, lambda sheet, number: number > 1 and sheet.text(72, 55, "Manual", 15, "hebo")))
    assert of_type(document, "header") == ["Manual"] * 5


def test_a_heading_that_opens_a_page_of_every_chapter_is_no_header(pipeline):
    document = pipeline.parse(book(21, lambda sheet, n: n % 5 == 1 and sheet.text(72, 120, "Exercises", 15, "hebo")))
    assert of_type(document, "heading") == ["Exercises"] * 5


def test_headings_on_the_line_of_one_that_repeats_stay_searchable(pipeline):
    heads = ["Parts list"] * 4 + ["Seals", "Valves", "Fees"]
    document = pipeline.parse(book(7, lambda sheet, number: sheet.text(72, 110, heads[number - 1], 12, "hebo")))
    assert of_type(document, "heading")[-3:] == ["Seals", "Valves", "Fees"]


def test_a_chapters_large_number_is_no_page_number(pipeline):
    sheet = Sheet().text(500, 60, "4", 40, "hebo").text(300, 110, "Specifications", 28, "hebo")
    assert of_type(pipeline.parse(sheet.paragraph(72, 150, PROSE)), "page_number") == []


@pytest.mark.parametrize("pages, searched", [({1}, True), ({1, 2, 3}, False)])
def test_a_line_up_the_side_is_furniture_only_if_it_recurs(pipeline, pages, searched):
    document = pipeline.parse(book(3, lambda sheet, n: n in pages and sheet.text(570, 700, "Version 06", rotate=90)))
    assert {each.searchable for each in document.elements if each.text == "Version 06"} == {searched}


def test_a_reports_menu_of_sections_is_its_header(pipeline):
    sheet, names = Sheet((842, 595)).text(800, 30, "93"), ["Our Story", "Strategy", "Governance", "Key Data"]
    for index, name in enumerate(names):
        sheet.text(72 + 150 * index, 30, name, 16, "hebo")
    assert of_type(pipeline.parse(sheet.paragraph(72, 90, PROSE, 700)), "header") == names


def test_an_imprint_on_the_first_page_alone_is_searchable(pipeline):
    imprint = "Northern Pumps Ltd, 12 Mill Road, Leeds | 0113 496 0000 | www.example.org"
    document = pipeline.parse(book(3, lambda sheet, number: number == 1 and sheet.text(72, 805, imprint, 8)))
    assert holding(document, "Mill Road").searchable


def test_a_row_of_cells_near_the_top_is_no_menu(pipeline):
    sheet = Sheet().text(60, 110, "12").paragraph(60, 170, PROSE)
    for index, name in enumerate(["Inlet valve", "Brass", "Spare", "Stocked"]):
        sheet.text(120 + 110 * index, 110, name)
    assert holding(pipeline.parse(sheet), "Brass").searchable


def test_a_letterheads_picture_is_furniture_whatever_is_read_in_it(pipeline):
    def decorate(sheet, number):
        logo = Sheet((300, 56)).text(4, 20, "Pump manual and service guide", 12)
        logo.text(190, 44, ["ACME", "ACNE", "AGME"][number - 1], 34, "hebo").text(4, 44, "Water works of the north", 12)
        sheet.picture(200, 36, 500, 92, logo.png())

    assert searchable(pipeline.parse(book(3, decorate)))[-2:] == [f"Sheet {n} begins. {PROSE}" for n in (2, 3)]
