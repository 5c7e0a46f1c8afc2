import pytest
from grids import RULES, draw, header_rows, rows_of, tables_of
from pdfs import PROSE, Sheet

HEADER = ["Part", "Location", "Count"]
WIDTHS = [120, 120, 80]
FULL_PAGE = 33


def parts(start, count):
    return [[f"SP-{n}", f"Bin {n % 7 + 1}", str(3 * n)] for n in range(start, start + count)]


def first_page(rules="boxed", rows=None):
    sheet = Sheet()
    draw(sheet, 72, 80, [HEADER, *(rows or parts(100, FULL_PAGE))], WIDTHS, rules)
    return sheet.next_page()


@pytest.mark.parametrize("repeated", [True, False])
@pytest.mark.parametrize("rules", RULES)
def test_a_table_over_three_pages_is_one_with_one_header(pipeline, rules, repeated):
    sheet, pages = first_page(rules), [parts(200, FULL_PAGE), parts(300, 6)]
    draw(sheet, 72, 80, [HEADER] * repeated + pages[0], WIDTHS, rules, header=repeated)
    draw(sheet.next_page(), 72, 80, [HEADER] * repeated + pages[1], WIDTHS, rules, header=repeated)
    document = pipeline.parse(sheet)
    assert document.reasons == []
    (element,) = document.elements
    table = element.table
    assert rows_of(table) == [HEADER, *parts(100, FULL_PAGE), *pages[0], *pages[1]]
    assert header_rows(table) == 1
    assert [part.page for part in element.parts] == [1, 2, 3]
    assert all(cell.page == int(cell.text[3]) for cell in table.cells if cell.text.startswith("SP-"))
    assert len({cell.cell_id for cell in table.cells}) == len(table.cells)
    assert [(join.page, join.row) for join in table.joins] == [(2, 34), (3, 67)]
    assert ("repeated_header" in table.joins[0].evidence) == repeated
    assert 0.8 <= table.joins[0].confidence < 1


def test_facing_pages_may_shift_the_table(pipeline):
    sheet = first_page()
    draw(sheet, 130, 80, parts(200, 4), WIDTHS, header=0)
    assert [table.rows for table in tables_of(pipeline.parse(sheet))] == [38]


def test_a_last_row_alone_on_its_page_is_joined(pipeline):
    sheet = first_page()
    draw(sheet, 72, 80, parts(200, 1), WIDTHS, header=0)
    assert [table.rows for table in tables_of(pipeline.parse(sheet))] == [35]


def test_a_table_goes_on_in_the_next_column(pipeline):
    sheet = Sheet()
    draw(sheet, 50, 80, [HEADER, *parts(100, FULL_PAGE)], [80, 80, 60])
    draw(sheet, 320, 80, [HEADER, *parts(200, 5)], [80, 80, 60])
    (table,) = tables_of(pipeline.parse(sheet))
    assert rows_of(table) == [HEADER, *parts(100, FULL_PAGE), *parts(200, 5)]


def test_a_caption_that_says_so_joins_parts_that_end_early(pipeline):
    sheet = first_page(rows=parts(100, 8)).text(72, 72, "Table 2 (continued)", 10)
    draw(sheet, 72, 80, [HEADER, *parts(200, 5)], WIDTHS)
    (table,) = tables_of(pipeline.parse(sheet))
    assert table.rows == 14
    assert "continued_caption" in table.joins[0].evidence


def test_a_column_that_is_blank_on_the_second_page_keeps_its_place(pipeline):
    sheet, more = first_page("none"), [[part, "", count] for part, _, count in parts(200, 8)]
    draw(sheet, 72, 80, more, WIDTHS, "none", header=0)
    (table,) = tables_of(pipeline.parse(sheet))
    assert rows_of(table)[-8:] == more


def test_a_row_cut_by_the_page_keeps_its_label(pipeline):
    sheet = first_page()
    draw(sheet, 72, 80, [HEADER, ["", "and the shelf above", ""], *parts(200, 3)], WIDTHS)
    (table,) = tables_of(pipeline.parse(sheet))
    assert rows_of(table)[33:35] == [["SP-132", "Bin 7", "396"], ["^", "and the shelf above", ""]]


@pytest.mark.parametrize(
    "difference",
    ["ends early", "own caption", "heading", "paragraph", "header", "widths", "total", "same labels", "gap"],
)
def test_a_table_that_only_looks_alike_stays_apart(pipeline, difference):
    rows = {"ends early": parts(100, 8), "total": [*parts(100, FULL_PAGE - 1), ["Total", "", "999"]]}
    sheet = first_page(rows=rows.get(difference))
    if difference == "own caption":
        sheet.text(72, 72, "Table 3. Parts on order", 10)
    if difference == "heading":
        sheet.text(72, 70, "Parts on order", 15, "hebo")
    if difference == "paragraph":
        sheet.paragraph(72, 50, PROSE)
    if difference == "gap":
        sheet.next_page()
    header = ["Tool", "Owner", "Age"] if difference == "header" else HEADER
    widths = [60, 90, 50] if difference == "widths" else WIDTHS
    draw(sheet, 72, 90, [header, *parts(100 if difference == "same labels" else 200, 5)], widths)
    tables = tables_of(pipeline.parse(sheet))
    assert [(header_rows(table), table.joins) for table in tables] == [(1, []), (1, [])]


def test_a_boxed_table_of_one_column_goes_on_over_the_page(pipeline):
    sheet, names = Sheet(), [[f"Spare part {n}"] for n in range(FULL_PAGE + 6)]
    draw(sheet, 72, 80, [["Part"], *names[:FULL_PAGE]], [200])
    draw(sheet.next_page(), 72, 80, names[FULL_PAGE:], [200], header=0)
    assert [rows_of(table) for table in tables_of(pipeline.parse(sheet))] == [[["Part"], *names]]


def test_the_caption_of_a_continuation_is_kept_but_not_searchable(pipeline):
    sheet = first_page(rows=parts(100, 8)).text(72, 72, "Table 2. Spare parts (continued)", 10)
    draw(sheet, 72, 80, [HEADER, *parts(200, 5)], WIDTHS)
    document = pipeline.parse(sheet)
    assert [(each.type, each.role) for each in document.elements if not each.searchable] == [("header", "continued")]
    assert document.reasons == []


def test_a_table_goes_on_past_a_picture_at_the_foot_of_its_page(pipeline):
    sheet = Sheet()
    foot = draw(sheet, 72, 80, [HEADER, *parts(100, 12)], WIDTHS)
    photo = Sheet().box(100, 100, 400, 600, fill=(0.3, 0.5, 0.7)).png(dpi=20)
    draw(sheet.picture(72, foot + 20, 392, 740, photo).next_page(), 72, 80, parts(200, 4), WIDTHS, header=0)
    assert [rows_of(table) for table in tables_of(pipeline.parse(sheet))] == [[HEADER, *parts(100, 12), *parts(200, 4)]]


def test_a_form_goes_on_under_the_merged_cells_of_its_last_row(pipeline):
    sheet, owners = Sheet(), [[f"Owner {name}", f"{n}0 shares"] for n, name in enumerate("ABCDE", 1)]
    foot = draw(sheet, 72, 80, [[*row, "Note"] for row in [HEADER, *parts(100, FULL_PAGE - 2)]], [*WIDTHS, 80])
    draw(sheet, 72, foot, owners[:2], [240, 160], header=0)
    draw(sheet.next_page(), 72, 80, owners[2:], [240, 160], header=0)
    document = pipeline.parse(sheet)
    assert document.reasons == []
    assert rows_of(tables_of(document)[0])[-5:] == [[owner, "<", shares, "<"] for owner, shares in owners]
