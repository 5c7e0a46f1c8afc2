from office import NAMESPACES, frame, outline, pptx, read, shape, slide, texts

TITLE = shape((5, 2, 90, 10), "Shutdown", placeholder="title")


def graphic(inside):
    return f"<p:graphicFrame><p:nvGraphicFramePr/><p:xfrm>{frame((5, 20, 90, 60))}</p:xfrm>{inside}</p:graphicFrame>"


def test_columns_are_read_one_after_the_other_whatever_the_order_of_drawing(pipeline):
    shapes = [shape((55, 32, 40, 40), "Right text."), shape((5, 85, 90, 9), "Last."), shape((55, 20, 40, 9), "Right")]
    shapes += [shape((5, 32, 40, 40), "Left text."), shape((5, 20, 40, 9), "Left"), TITLE]
    document = read(pipeline, "a.pptx", pptx(slide(*shapes)))
    assert texts(document) == ["Shutdown", "Left", "Left text.", "Right", "Right text.", "Last."]
    assert document.elements[-1].heading_path == ["Shutdown"]


def test_equal_cards_are_read_in_rows(pipeline):
    cards = [shape((left, top, 40, 25), f"At {left}, {top}.") for left in (55, 5) for top in (55, 25)]
    assert texts(read(pipeline, "a.pptx", pptx(slide(*cards)))) == [
        "At 5, 25.",
        "At 55, 25.",
        "At 5, 55.",
        "At 55, 55.",
    ]


def test_labels_stay_with_their_rows_and_a_group_has_its_own_coordinates(pipeline):
    inner = '<a:chOff x="500000" y="500000"/><a:chExt cx="90000" cy="10000"/>'
    members = shape((520, 500, 70, 10), "Close the inlet.") + shape((500, 500, 15, 10), "First")
    group = (
        f"<p:grpSp><p:nvGrpSpPr/><p:grpSpPr><a:xfrm>{frame((5, 20, 90, 10))}{inner}"
        f"</a:xfrm></p:grpSpPr>{members}</p:grpSp>"
    )
    rows = [shape((25, top, 70, 10), f"Do {top}.") + shape((5, top, 15, 10), f"At {top}") for top in (50, 35)]
    found = texts(read(pipeline, "a.pptx", pptx(slide(*rows, group, TITLE))))
    assert found == ["Shutdown", "First", "Close the inlet.", "At 35", "Do 35.", "At 50", "Do 50."]


def test_what_is_hidden_or_beside_the_slide_is_out_and_notes_are_marked(pipeline):
    unseen = shape((5, 20, 50, 9), "Secret shape", about='hidden="1"') + shape((120, 20, 50, 9), "Secret draft")
    hidden, last = (
        slide(shape((5, 20, 50, 9), "Secret slide"), attributes='show="0"'),
        slide(shape((5, 50, 50, 9), "Untitled.")),
    )
    notes = slide(
        shape((0, 0, 1, 1), "Mention the seals.", placeholder="body"), shape((0, 0, 1, 1), "1", placeholder="sldNum")
    )
    document = read(pipeline, "a.pptx", pptx(slide(TITLE, unseen), hidden, last, notesSlide=notes))
    assert texts(document) == ["Shutdown", "Mention the seals.", "Untitled."]
    assert [(e.role, str(e.locator), e.heading_path) for e in document.elements[1:]] == [
        ("notes", "slide 1, notes", ["Shutdown"]),
        (None, "slide 3", []),
    ]


def test_numbers_count_by_level(pipeline):
    line = '<a:p><a:pPr lvl="{}"><a:buAutoNum type="{}" startAt="{}"/></a:pPr><a:r><a:t>Go.</a:t></a:r></a:p>'.format
    top, inner = line(0, "arabicPeriod", 3), line(1, "alphaLcParenR", 1)
    found = texts(read(pipeline, "a.pptx", pptx(slide(TITLE, shape((5, 20, 90, 60), top, inner, inner, top, inner)))))
    assert found[1:] == ["3. Go.", "a) Go.", "b) Go.", "4. Go.", "a) Go."]


def test_a_chart_gives_its_data_as_a_table(pipeline):
    def points(*values):
        return "".join(f'<c:pt idx="{n}"><c:v>{value}</c:v></c:pt>' for n, value in enumerate(values) if value)

    def series(name, *values):
        numbers = f"<c:numCache><c:formatCode>0%</c:formatCode>{points(*values)}</c:numCache>"
        return (
            f"<c:ser><c:tx>{points(name)}</c:tx><c:cat>{points('May', 'June')}</c:cat><c:val>{numbers}</c:val></c:ser>"
        )

    title = "<c:title><a:p><a:r><a:t>Uptime</a:t></a:r></a:p></c:title>"
    chart = (
        f"<c:chartSpace {NAMESPACES}><c:chart>{title}"
        f"{series('P-40', 0.9, 0.8)}{series('P-50', None, 0.7)}</c:chart></c:chartSpace>"
    )
    document = read(pipeline, "a.pptx", pptx(slide(graphic('<c:chart r:id="chart"/>')), chart=chart))
    assert outline(document) == [
        ("caption", None, "Uptime"),
        ("table", None, "\tP-40\tP-50\nMay\t90%\t\nJune\t80%\t70%"),
    ]


def test_a_table_with_merged_cells(pipeline):
    cell = "<a:tc {1}><a:txBody><a:p><a:r><a:t>{0}</a:t></a:r></a:p></a:txBody></a:tc>".format
    rows = [
        cell("Part", "") + cell("Count", ""),
        cell("Seal", 'rowSpan="2"') + cell("2", ""),
        cell("Covered", 'vMerge="1"') + cell("3", ""),
    ]
    document = read(
        pipeline, "a.pptx", pptx(slide(graphic(f"<a:tbl>{''.join(f'<a:tr>{row}</a:tr>' for row in rows)}</a:tbl>")))
    )
    assert texts(document) == ["Part\tCount\nSeal\t2\n3"] and document.elements[0].table.cells[2].row_span == 2


def test_every_symbol_of_a_run_is_translated(pipeline):
    run = '<a:p><a:r><a:rPr><a:sym typeface="Symbol"/></a:rPr><a:t>5 \uf06dm \uf0b1 2 \uf057</a:t></a:r></a:p>'
    assert texts(read(pipeline, "a.pptx", pptx(slide(TITLE, shape((5, 30, 90, 9), run)))))[1] == "5 μm ± 2 Ω"


def test_text_under_a_black_highlight_or_a_black_bar_is_redacted(pipeline):
    def bar(box):
        look = '<a:prstGeom prst="rect"/><a:solidFill><a:srgbClr val="000000"/></a:solidFill></p:spPr>'
        return shape(box).replace("</p:spPr>", look)

    marked = '<a:r><a:rPr><a:highlight><a:srgbClr val="000000"/></a:highlight></a:rPr><a:t>Quill</a:t></a:r>'
    shapes = [TITLE, bar((5, 10, 90, 1)), shape((5, 20, 90, 9), f"<a:p><a:r><a:t>Ask </a:t></a:r>{marked}</a:p>")]
    shapes += [shape((5, 40, 90, 9), "The price is 4711."), bar((30, 42, 20, 5))]
    shapes += [bar((5, 60, 90, 9)), shape((5, 60, 90, 9), "Set on a band.")]
    document = read(pipeline, "a.pptx", pptx(slide(*shapes)))
    assert texts(document) == ["Shutdown", "Ask [redacted]", "[redacted]", "Set on a band."]
    assert "Quill" not in document.model_dump_json() and "4711" not in document.model_dump_json()


def test_notes_keep_their_exponents_and_lose_what_is_struck_or_blacked_out(pipeline):
    run = "<a:r><a:rPr {}>{}</a:rPr><a:t>{}</a:t></a:r>".format
    runs = [
        run('strike="sngStrike"', "", "Old: "),
        run("", "", "10"),
        run('baseline="30000"', "", "6"),
        run("", "", " cycles, says "),
        run("", '<a:highlight><a:srgbClr val="000000"/></a:highlight>', "Quill"),
    ]
    notes = slide(shape((0, 0, 1, 1), f"<a:p>{''.join(runs)}</a:p>", placeholder="body"))
    document = read(pipeline, "a.pptx", pptx(slide(TITLE), notesSlide=notes))
    assert texts(document) == ["Shutdown", "10⁶ cycles, says [redacted]"]
