"""The strata of the generated set. Each function makes its stratum's nth document, and `n` selects the variant."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, get_args

import pymupdf

from pagegate.evaluation.generated.book import Book, BookStyle
from pagegate.evaluation.generated.canvas import BLACK, WHITE
from pagegate.evaluation.generated.degradation import MapFault, Scanner, break_font_maps
from pagegate.evaluation.generated.floats import Ruling, Table, diagram, merged_content, plain_content
from pagegate.evaluation.generated.words import Words
from pagegate.evaluation.gold import GoldFile


@dataclass
class GeneratedFile:
    data: bytes
    gold: GoldFile
    tables: dict[str, list[list[str]]] = field(default_factory=dict)


def _book(random: Random, language: str = "en", **style: Any) -> Book:
    return Book(Words(random, language), replace(BookStyle.draw(random), **style))


def _bytes(document: pymupdf.Document, **options: Any) -> bytes:
    return bytes(document.tobytes(garbage=3, deflate=True, no_new_id=True, **options))


def _finish(
    book: Book, scanner: Scanner | None = None, fault: MapFault | None = None, shuffled: bool = False
) -> GeneratedFile:
    document = book.canvas.finish(book.random if shuffled else None)
    gold = GoldFile(file="", pages=len(document), elements=book.elements, questions=book.questions)
    gold.phrases = book.phrases
    if fault:
        break_font_maps(document, fault, book.random)
    if scanner:
        document = scanner.scan(document, gold, book.random)
    return GeneratedFile(_bytes(document), gold, book.tables)


def _article(book: Book, sections: int) -> Book:
    book.title()
    for section in range(sections):
        book.heading(2 if section % 3 else 1)
        for _ in range(book.random.randint(2, 4)):
            book.paragraph()
        if book.random.random() < 0.35:
            book.items(numbered=book.random.random() < 0.5)
    return book


def _procedure(book: Book, ruling: Ruling = "grid") -> Book:
    """Sets about a page, with a title, headings, a warning, steps and a table."""
    book.title()
    book.heading()
    book.paragraph(2, 4)
    book.warning()
    book.items(numbered=True)
    book.heading()
    book.paragraph(2, 3)
    Table(book, plain_content(book, book.random.randint(3, 5), book.random.randint(3, 4)), ruling).set()
    book.paragraph(1, 2)
    return book


def _noisy(random: Random, turn: int) -> Scanner:
    skew = random.choice((-1, 1)) * random.uniform(0.5, 2.5)
    return Scanner(random.choice((180, 200, 240)), turn, skew, random.uniform(0.15, 0.3), random.uniform(6, 12))


def one_column(random: Random, n: int) -> GeneratedFile:
    return _finish(_article(_book(random), 5 + n % 3))


def several_columns(random: Random, n: int) -> GeneratedFile:
    book = _book(random, columns=3, size=9.5) if n % 3 == 2 else _book(random, columns=2)
    return _finish(_article(book, 6), shuffled=n % 2 == 1)


def clean_scan(random: Random, n: int) -> GeneratedFile:
    book = _article(_book(random, columns=2), 2) if n % 4 == 3 else _procedure(_book(random), ("grid", "rows")[n % 2])
    return _finish(book, Scanner((300, 200)[n % 2]))


def noisy_turned_scan(random: Random, n: int) -> GeneratedFile:
    return _finish(_procedure(_book(random)), _noisy(random, (90, 180, 270, 0)[n % 4]))


def _in_language(language: str) -> Callable[[Random, int], GeneratedFile]:
    def make(random: Random, n: int) -> GeneratedFile:
        if n % 4 == 2:
            return _finish(_article(_book(random, language, columns=2, justified=False), 4))
        return _finish(_procedure(_book(random, language)), Scanner(300) if n % 2 else None)

    return make


def _with_tables(
    random: Random, make: Callable[[Book], Table], count: int = 2, repeat_header: bool = True
) -> GeneratedFile:
    book = _book(random)
    book.title()
    for _ in range(count):
        book.heading()
        book.paragraph()
        make(book).set(captioned=random.random() < 0.7, repeat_header=repeat_header)
        book.paragraph(1, 3)
    return _finish(book)


def borderless_table(random: Random, n: int) -> GeneratedFile:
    rulings: tuple[Ruling, ...] = ("none", "three_rules", "none", "stripes")

    def make(book: Book) -> Table:
        content = plain_content(book, random.randint(4, 10), random.randint(3, 6), gaps=n % 4 >= 2)
        return Table(book, content, rulings[n % 4])

    return _with_tables(random, make)


def merged_headers(random: Random, n: int) -> GeneratedFile:
    rulings: tuple[Ruling, ...] = ("grid", "three_rules", "grid", "rows")
    return _with_tables(random, lambda book: Table(book, merged_content(book, row_spans=n % 4 >= 2), rulings[n % 4]))


def table_over_pages(random: Random, n: int) -> GeneratedFile:
    rulings: tuple[Ruling, ...] = ("grid", "three_rules", "rows", "grid")

    def make(book: Book) -> Table:
        return Table(book, plain_content(book, random.randint(55, 95), random.randint(3, 5)), rulings[n % 4])

    return _with_tables(random, make, 1, repeat_header=n % 4 != 3)


def labelled_diagram(random: Random, n: int) -> GeneratedFile:
    book = _book(random)
    book.title()
    for number in (1, 2):
        book.heading()
        book.paragraph()
        diagram(book, number)
        book.paragraph(1, 2)
    return _finish(book, shuffled=n % 2 == 1)


def warnings_and_footnotes(random: Random, n: int) -> GeneratedFile:
    book = _book(random, columns=2 if n % 4 == 3 else 1)
    book.title()
    noted = 0
    for section in range(5):
        book.heading()
        # Asked at the top of a column only, where the paragraph and its note are sure to share the page.
        footnote = noted != book.canvas.page and book.y < book.canvas.height / 2
        noted = book.canvas.page if footnote else noted
        book.paragraph(footnote=footnote)
        book.warning()
        if section % 3 == 1:
            Table(book, plain_content(book, 3, 3), "grid").set(captioned=False)
        else:
            book.items(numbered=True)
    return _finish(book)


def broken_font_map(random: Random, n: int) -> GeneratedFile:
    return _finish(_procedure(_book(random)), fault=get_args(MapFault)[n % 4])


def slides(random: Random, n: int) -> GeneratedFile:
    ground, ink = ((None, BLACK), ((0.08, 0.15, 0.3), WHITE), ((0.97, 0.95, 0.88), BLACK))[n % 3]
    paper = ((960.0, 540.0), (720.0, 540.0))[n % 2]
    book = _book(
        random, paper=paper, size=random.choice((18, 20, 22)), margin=48, numbered=False, ground=ground, ink=ink
    )
    for slide in range(4):
        if slide:
            book.new_page()
        book.heading()
        if slide == 2:
            Table(book, plain_content(book, 3, 3), "grid").set(captioned=False)
        else:
            book.items("point", numbered=False)
    return _finish(book)


def must_be_rejected(random: Random, n: int) -> GeneratedFile:
    book = _article(_book(random, furniture=False), 2)
    document = book.canvas.finish()
    gold = GoldFile(file="", must_be_rejected=True)
    match n % 6:
        case 0:
            data = _bytes(Scanner(150, blur=2.8, noise=10).scan(document, gold, random))
        case 1:
            data = _bytes(document, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw=str(random.random()))
            gold.reason = "encrypted"
        case 2:
            data = (whole := _bytes(document))[: len(whole) // 2]
        case 3:
            data, gold.reason = b"<html><body><h1>503 Service Unavailable</h1></body></html>", "unsupported_type"
        case 4:
            data, gold.reason = b"", "empty_file"
        case _:
            document.xref_set_key(document.pdf_catalog(), "OpenAction", "<</S/Launch/F(setup.exe)>>")
            data = _bytes(document)
    return GeneratedFile(data, gold)


STRATA: dict[str, Callable[[Random, int], GeneratedFile]] = {
    "one-column": one_column,
    "several-columns": several_columns,
    "clean-scan": clean_scan,
    "noisy-turned-scan": noisy_turned_scan,
    "korean-with-codes": _in_language("ko"),
    "russian": _in_language("ru"),
    "borderless-table": borderless_table,
    "merged-headers": merged_headers,
    "table-over-pages": table_over_pages,
    "labelled-diagram": labelled_diagram,
    "warnings-and-footnotes": warnings_and_footnotes,
    "broken-font-map": broken_font_map,
    "slides": slides,
    "must-be-rejected": must_be_rejected,
}
