import pytest
from office import archive, codes, outline, read, related, texts

PROSE = "The operator records the inlet pressure and listens for bearing noise at the start of every shift."


@pytest.mark.parametrize(
    "unseen",
    [
        "<script>Secret</script><template>Secret</template><!-- Secret --><noscript>Secret</noscript>",
        "<p hidden>Secret</p><input type=hidden value=Secret><img width=1 alt='Secret words'>",
        "<p style='DISPLAY: none'>Secret</p><p style='position:absolute;left:-9999px'>Secret</p>",
        "<p style='font-size:0'>Secret</p><p style='color:#fff'>Secret</p><p style='opacity:0'>Secret</p>",
        "<style>/* } */ @media screen { div > .x, .y { visibility: hidden } }</style><div><p class=x>Secret</div>",
        "<nav>Secret</nav><div class='site-menu'><a href=/>Secret</a></div><footer>Secret</footer>",
        "<div id=cookie-banner>Secret cookies are used.</div>",
    ],
)
def test_only_the_content_that_a_reader_sees_is_searchable(pipeline, unseen):
    assert texts(read(pipeline, "a.html", f"<p>{PROSE}</p>{unseen}")) == [PROSE]


def test_a_later_or_more_specific_rule_shows_again_and_print_rules_do_not_count(pipeline):
    style = "<style>.tab.open{display:block} .tab{display:none} @media print{p{display:none}}</style>"
    assert texts(read(pipeline, "a.html", f"{style}<p class='tab open'>Open.<p class=tab>Closed.")) == ["Open."]


def test_the_main_part_keeps_its_title_and_a_page_of_links_is_kept_whole(pipeline):
    page = f"<div>Log in</div><div><h1>Seals</h1></div><main><p id=daily>{PROSE}</main><aside>Buy now</aside>"
    document = read(pipeline, "a.html", page)
    assert texts(document) == ["Seals", PROSE] and document.elements[2].locator.anchor == "daily"
    assert [each.text for each in document.elements if each.role == "navigation"] == ["Log in", "Buy now"]
    assert texts(read(pipeline, "b.html", "<nav><a href=a>Seals</a></nav>")) == ["Seals"]


def test_lists_code_and_warnings(pipeline):
    document = read(
        pipeline,
        "a.htm",
        "<div class='admonition warning'><p>Warning<p>It is hot.</div>"
        "<ol start=4><li><p>Close\n it.<ol type=a><li>Slowly"
        "</ol><li value=9>Wait 10<sup>3</sup> s.</ol><pre>if a &lt; b:\n    <b>go</b>()</pre>",
    )
    assert outline(document) == [
        ("warning", None, "Warning\nIt is hot."), ("list_item", 1, "4. Close it."), ("list_item", 2, "a. Slowly"),
        ("list_item", 1, "9. Wait 10³ s."), ("code", None, "if a < b:\n    go()"),
    ]  # fmt: skip
    assert len(related(document, "applies_to")) == 3


def test_a_table_of_data_inside_one_of_layout(pipeline):
    data = (
        "<table><caption>Flow</caption><tr><th rowspan=2>Model<th colspan=2>Rate"
        "<tr><th>Min<th>Max<tr><th>P-40<td>3<td>12</table>"
    )
    document = read(pipeline, "a.html", f"<table><tr><td><td><h2>Pumps</h2>{data}</table>")
    assert texts(document) == ["Pumps", "Flow", "Model\tRate\nMin\tMax\nP-40\t3\t12"]
    assert [cell.role[0] for cell in document.elements[2].table.cells] == list("ccccrdd")
    assert related(document, "caption_of") == [("Flow", document.elements[2].text)]


@pytest.mark.parametrize("head", ["<meta charset=windows-1251>", ""])
def test_a_page_in_a_legacy_character_set(pipeline, head):
    assert texts(read(pipeline, "a.html", f"{head}<p>Закройте кран перед осмотром.".encode("cp1251"))) == [
        "Закройте кран перед осмотром."
    ]


def test_a_page_in_another_character_set_than_it_declares_is_stopped(pipeline):
    assert codes(read(pipeline, "a.html", "<meta charset=utf-8><p>1. Закройте кран.".encode("cp1251"))) == [
        "unreadable_text"
    ]


def test_tags_that_are_never_closed_lose_nothing_up_to_the_limit(pipeline):
    assert texts(read(pipeline, "a.html", "<div>Go.<i hidden>Secret</i>" * 600)) == ["Go."] * 600
    assert codes(read(pipeline, "b.html", "<div>" * 100_000)) == ["too_large"]


def test_markdown(pipeline):
    text = (
        "---\nowner: stores\n---\n# Seals\n\n> [!WARNING]\n> Hot.\n\n- [x] Drain ~~twice~~\n\n"
        "| A | B |\n|-|-|\n| x | 1 |\n\n```sh\nls  -l\n```\n<!-- Secret -->"
    )
    document = read(pipeline, "a.md", text)
    assert texts(document) == ["Seals", "WARNING: Hot.", "☑ Drain", "A\tB\nx\t1", "ls  -l"]
    assert [(e.type, e.locator.line) for e in document.elements if e.searchable] == [
        ("heading", 4),
        ("warning", 6),
        ("list_item", 9),
        ("table", 11),
        ("code", 15),
    ]


def test_plain_text(pipeline):
    text = (
        "Seals\r\n=====\r\n\r\nCheck them\r\ndaily.\r\n1. Drain it.\r\n2. Open it.\r\n\r\nP-40    12\r\nP-500   30\r\n"
    )
    document = read(pipeline, "a.txt", text.encode("utf-16"))
    assert texts(document) == ["Seals", "Check them\ndaily.", "1. Drain it.", "2. Open it.", "P-40    12\nP-500   30"]
    assert [(e.type, e.locator.line) for e in document.elements] == [
        ("heading", 1),
        ("paragraph", 4),
        ("list_item", 6),
        ("list_item", 7),
        ("code", 9),
    ]


def test_hangul(pipeline):
    def line(inside, style=0):
        return f'<p paraPrIDRef="{style}"><run>{inside}</run></p>'

    def cell(row, col, text):
        return f'<tc><subList>{line(f"<t>{text}</t>")}</subList><cellAddr rowAddr="{row}" colAddr="{col}"/></tc>'

    header = """<head><numbering id="1"><paraHead level="1" numFormat="HANGUL_SYLLABLE">^1.</paraHead></numbering>
    <paraPr id="1"><heading type="NUMBER" idRef="1" level="0"/></paraPr>
    <charPr id="1"><strikeout shape="SOLID"/></charPr></head>"""
    table = (
        f"<tbl><tr>{cell(0, 0, '부품')}{cell(0, 1, '수량')}</tr><tr>{cell(1, 0, '펌프')}{cell(1, 1, '3')}</tr></tbl>"
    )
    struck = '<p><run charPrIDRef="1"><t>매주</t></run></p>'
    note = f"<ctrl><footNote><subList>{struck}{line('<t>매일</t>')}</subList></footNote></ctrl>"
    body = (
        line(f"<t>밸브를<fwSpace/>닫는다.</t>{note}", 1)
        + line("<t><deleteBegin/>두 번 <deleteEnd/>연다.</t>", 1)
        + line(table)
    )
    data = archive({"Contents/header.xml": header, "Contents/section0.xml": f"<sec>{body}</sec>"})
    assert texts(read(pipeline, "a.hwpx", data)) == [
        "가. 밸브를 닫는다.¹⁾",
        "나. 연다.",
        "부품\t수량\n펌프\t3",
        "¹⁾ 매일",
    ]


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ('<p>Up to 10<span style="vertical-align: super">6</span> cycles', "Up to 10⁶ cycles"),
        ('<style>.c2{color:#000;vertical-align:sub}</style><p>H<span class="c2">2</span>O only', "H₂O only"),
        ('<div class="flex"><span>Stock</span><span>5</span><span>10</span></div>', "Stock 5 10"),
        ("<style>p b{display:block}</style><p>Bar<b>2</b><b>40</b>", "Bar 2 40"),
        ('<style>.was{text-decoration:line-through}</style><p>Now <i class="was">90</i> 70 bar', "Now 70 bar"),
        ('<p><span class="first">P</span><span>ump</span> 4', "Pump 4"),
    ],
)
def test_styles_that_change_how_text_reads_are_applied(pipeline, markup, shown):
    assert texts(read(pipeline, "a.html", markup)) == [shown]


def test_latex_in_markdown_stays_as_typed_and_prices_are_no_latex(pipeline):
    typed = r"Use $a*b*c \, d$ or $$2*x*y \\ z$$, at $5 or **$6** each."
    assert texts(read(pipeline, "a.md", typed)) == [typed.replace("**", "")]


def test_mathml_becomes_latex(pipeline):
    math = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac><mo>×</mo><msup><mn>10</mn><mn>6</mn></msup></math>"
    assert texts(read(pipeline, "a.html", f"<p>About {math} cycles")) == [r"About $\frac{1}{2}\times10^{6}$ cycles"]


def test_an_empty_xhtml_element_does_not_swallow_the_rest_of_the_page(pipeline):
    page = '<html><head><title/></head><body><p>First.</p><script src="a.js"/><p>Second.</p></body></html>'
    assert texts(read(pipeline, "a.xhtml", page)) == ["First.", "Second."]


def test_a_markdown_footnote_of_one_word_is_kept(pipeline):
    assert texts(read(pipeline, "a.md", "A pump[^1].\n\n[^1]: Submersible\n")) == ["A pump[^1].", "[^1]: Submersible"]


def test_black_text_on_black_is_redacted(pipeline):
    page = '<p>Ask <span style="color:#000; background:black">Quill</span> or <b style="background-color:#000">Ops</b>'
    assert texts(read(pipeline, "a.html", page)) == ["Ask [redacted] or Ops"]


@pytest.mark.parametrize(
    "secret",
    [
        '<p style="color:#000;background:#000">Quill</p>',
        '<style>.cut { background: black; color: black }</style><p><span class="cut">Quill</span></p>',
    ],
)
def test_a_block_or_a_class_may_be_black_on_black(pipeline, secret):
    assert texts(read(pipeline, "a.html", f"<p>Ask</p>{secret}")) == ["Ask", "[redacted]"]


def test_a_black_box_whose_content_has_a_colour_of_its_own_is_read(pipeline):
    page = "<style>div{color:#000;background:#000} div p{color:#fff}</style><div><p>Stop the pump.</div>"
    assert texts(read(pipeline, "a.html", page)) == ["Stop the pump."]


def test_the_style_of_a_row_or_a_cell_applies_to_its_text(pipeline):
    page = (
        "<style>.old{text-decoration:line-through}</style><table><tr><th>Part<th>Limit<tr class=old><td>Seal<td>90"
        "<tr><td>Hose<td class=old>80<tr><td>Valve<td style='color:#000;background:#000'>70</table>"
    )
    assert texts(read(pipeline, "a.html", page)) == ["Part\tLimit\n\t\nHose\t\nValve\t[redacted]"]


@pytest.mark.parametrize(
    ("math", "latex"),
    [
        ('<mfrac linethickness="0pt"><mi>n</mi><mn>2</mn></mfrac>', r"{n\atop2}"),
        ('<mfenced open="{" close="" separators=";"><mn>1</mn><mn>2</mn></mfenced>', r"\{1;2"),
        ("<mmultiscripts><mi>U</mi><mprescripts/><mn>92</mn><mn>235</mn></mmultiscripts>", "{}_{92}^{235}U"),
    ],
)
def test_rarer_mathml_keeps_its_meaning(pipeline, math, latex):
    assert texts(read(pipeline, "a.html", f"<p>Take <math>{math}</math>")) == [f"Take ${latex}$"]
