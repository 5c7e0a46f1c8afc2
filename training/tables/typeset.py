"""Random HTML pages with tables, and with text in columns that is no table. The words are invented."""

from random import Random

Rows = list[list[str]]

FONTS = ("Liberation Serif", "Liberation Sans", "Liberation Sans Narrow", "DejaVu Sans", "DejaVu Serif", "Noto Sans")
SCRIPTS = {
    "latin": ("bcdfghklmnprstv", "aeiou", "the of and to in a for with or is by that"),
    "cyrillic": ("бвгдклмнпрст", "аеиоуя", "и в на с по для не к или"),
    "hangul": ("가나다라마바사자하고도로모소", "는를기지시의에서한정", "및 또는 그 수"),
}
"""The letters that begin a syllable, those that end it, and the commonest words."""
RULINGS = (
    "boxed",
    "level",
    "level",
    "outer",
    "outer",
    "none",
    "none",
    "none",
    "striped",
    "upright",
    "groups",
    "boxed groups",
)
COLUMNS = ("figure", "figure", "figure", "error", "word", "label", "text", "text", "code", "tick", "range", "items")
LOOKALIKES = (
    *("contents", "index", "items", "references", "definitions", "form", "columns", "equations", "authors"),
    *(
        "addresses",
        "listing",
        "output",
        "contents",
        "notice",
        "panels",
        "side_heads",
        "legend",
        "signatures",
        "footnotes",
    ),
)
LINE = "0.6pt solid #333"
MONO = "font-family:Liberation Mono,monospace;font-size:0.92em"


class Writer:
    """Words and sentences in one script."""

    def __init__(self, dice: Random) -> None:
        self.dice = dice
        self.script = dice.choice(["latin"] * 5 + ["cyrillic", "hangul"])

    def word(self) -> str:
        first, second, _ = SCRIPTS[self.script]
        most = 2 if self.script == "hangul" else 5
        return "".join(self.dice.choice(first) + self.dice.choice(second) for _ in range(self.dice.randint(1, most)))

    def words(self, fewest: int, most: int, case: str = "sentence") -> str:
        dice, count, common = self.dice, self.dice.randint(fewest, most), SCRIPTS[self.script][2].split()
        words = [
            dice.choice(common) if 0 < n < count - 1 and dice.random() < 0.3 else self.word() for n in range(count)
        ]
        share = {"title": 1.0, "sentence": 0.08, "lower": 0.0}[case]
        words = [word.title() if word not in common and dice.random() < share else word for word in words]
        text = " ".join(words)
        return text if case == "lower" else text[0].upper() + text[1:]

    def prose(self, fewest: int, most: int) -> str:
        return " ".join(f"{self.words(4, 18)}." for _ in range(self.dice.randint(fewest, most)))

    def code(self) -> str:
        name = "".join(self.dice.choices("abcdefghilmnoprstu", k=self.dice.randint(2, 9)))
        return self.dice.choice(["{}", "--{}", "{}_id", "/etc/{}", "{}()"]).format(name)


class Table:
    """A random table. `rows` has the text of each cell, in the row where the cell starts."""

    def __init__(self, writer: Writer, most_columns: int) -> None:
        dice = self.dice = writer.dice
        self.writer, self.ruling = writer, dice.choice(RULINGS)
        self.case = dice.choice(["sentence", "sentence", "title", "lower"])
        self.form = dice.choice(
            ["{:,.0f}", "{:.1f}", "{:,.2f}", "{:.1f}%", "${:,.0f}", "{:.0f} mm", "{:,.0f}", "{:.3f}"]
        )
        self.kinds = self._kinds(most_columns)
        evident = (
            self.ruling != "none" or len(self.kinds) > 2 or (self.kinds[-1] == "figure" and self.kinds[0] != "count")
        )
        self.headed = dice.random() < (0.4 if self.kinds[1:] == ["figure"] else 0.8) or not evident
        self.bold = dice.random() < 0.6 or not evident
        self.blanks = dice.choice([0, 0, 0, 0.1, 0.3, 0.9 if self.headed and self.ruling in ("boxed", "level") else 0])
        self.bold_labels = dice.random() < 0.25
        self.rows, self.header_rows = Rows(), 0

    def _kinds(self, most: int) -> list[str]:
        """What each column holds."""
        dice = self.dice
        first, count = dice.choice(["label", "label", "label", "word", "code", "count"]), dice.randint(1, most - 1)
        if dice.random() < 0.3:
            return dice.choice([[first, "text"], ["label", "figure"]])
        if self.ruling == "boxed" and dice.random() < 0.1:
            return [first]
        others = [dice.choice(COLUMNS)] * count if dice.random() < 0.5 else dice.choices(COLUMNS, k=count)
        return [first, *(others[:3] if {"text", "items"} & set(others) else others)]

    def html(self) -> str:
        dice, count = self.dice, self.dice.choice([1, 2, 3, 4, 5, 6, 8, 12, 18])
        count = max(count, 1 if self.ruling == "boxed" else 2) + 2 * (not self.headed or self.ruling == "none")
        self.css = f"padding:{dice.choice([0.3, 1, 1, 2, 3, 5])}pt {dice.choice([4, 6, 10])}pt;"
        self.css += f"vertical-align:{dice.choice(['top', 'top', 'middle', 'middle', 'bottom'])};"
        self.aligns = {"figure": dice.choice(["right", "center"]), "text": dice.choice(["left", "left", "justify"])}
        self.aligns |= dict.fromkeys(("word", "tick", "range", "error"), dice.choice(["left", "center"]))
        grouped, sections = dice.random() < 0.2 and count > 3, dice.random() < 0.15
        markup, left = self._header(grouped) if self.headed else "", 0
        for index in range(count):
            opens = not left
            left = (left or min(dice.randint(1, 5), count - index)) - 1
            if opens and sections and not grouped:
                markup += self._row([(self.writer.words(1, 3), f"colspan={len(self.kinds)}", "label")], True, False)
            cells = [(self._text(kind, index, column), "", kind) for column, kind in enumerate(self.kinds)]
            if grouped and opens:
                cells.insert(0, (self.writer.words(1, 3), f"rowspan={left + 1}", "label"))
            markup += self._row(cells, opens and (index > 0 or self.headed), False)
        frame = f"border-top:{LINE};border-bottom:{LINE}" if self.ruling not in ("none", "striped") else ""
        width = dice.choice(["100%", "100%", "75%", "auto"])
        return (
            f"<table style='border-collapse:collapse;font:inherit;margin:1em 0;width:{width};{frame}'>{markup}</table>"
        )

    def _header(self, grouped: bool) -> str:
        names = [
            (self.writer.words(1, self.dice.choice([1, 2, 4])), "", kind) for kind in ["label"] * grouped + self.kinds
        ]
        if len(self.kinds) < 4 or self.dice.random() < 0.6:
            return self._row(names, False, True)
        half = len(names) // 2
        spans = [(self.writer.words(1, 3), f"colspan={size}", "span") for size in (half, len(names) - half - 1)]
        return self._row([(names[0][0], "rowspan=2", "label"), *spans], False, True) + self._row(names[1:], False, True)

    def _text(self, kind: str, row: int, column: int) -> str:
        dice, writer = self.dice, self.writer
        figure = self.form.format(10 ** dice.uniform(0, 5))
        if column and dice.random() < self.blanks:
            return ""
        paragraphs = [
            writer.words(3, 20, self.case) + dice.choice([".", ".", ""]) for _ in range(dice.choice([1, 1, 1, 2]))
        ]
        return {
            "figure": figure,
            "error": f"{figure}<br>({dice.random():.2f})",
            "count": f"{row + 1}",
            "word": writer.words(1, 2, self.case),
            "label": writer.words(1, dice.choice([2, 3, 8]), self.case),
            "text": "<br>".join(paragraphs),
            "items": "<br>".join(f"• {writer.words(1, 7, self.case)}" for _ in range(dice.randint(1, 3))),
            "code": writer.code(),
            "tick": dice.choice(["✓", "x", "Yes", "No", "–"]),
            "range": f"{dice.randint(1990, 2030)}-0{dice.randint(1, 9)}-1{dice.randint(0, 9)}"
            + "<br>2031-01-01" * (column % 2),
        }[kind]

    def _row(self, cells: list[tuple[str, str, str]], opens_group: bool, header: bool) -> str:
        """Each cell is its text, its span and the kind of its column."""
        ruling, first = self.ruling, len(self.rows) == self.header_rows > 0 and not header
        self.header_rows += header
        css = self.css + "font-weight:bold;" * (header and self.bold)
        if (
            ruling in ("boxed", "level")
            or ("groups" in ruling and opens_group)
            or (first and ruling not in ("none", "striped"))
        ):
            css += f"border-top:{LINE};"
        if ruling in ("boxed", "upright", "boxed groups"):
            css += f"border-left:{LINE};border-right:{LINE};"
        if ruling == "striped" and len(self.rows) % 2 == 0:
            css += "background:#dde6f3;"
        self.rows.append([text.replace("<br>", " ") for text, _, _ in cells])
        tags = []
        for text, span, kind in cells:
            own = f"text-align:{'center' if kind == 'span' else self.aligns.get(kind, 'left')};"
            own += "" if header else MONO * (kind == "code") + "white-space:nowrap" * (kind in ("figure", "range"))
            own += ";font-weight:bold" * (self.bold_labels and not tags)
            tags.append(f"<td {span} style='{css}{own}'>{text}</td>")
        return f"<tr style='break-inside:avoid'>{''.join(tags)}</tr>"


class Lookalikes:
    """Each public method writes one kind of text in columns."""

    def __init__(self, writer: Writer) -> None:
        self.writer, self.dice, self.count = writer, writer.dice, range(writer.dice.choice([2, 3, 4, 6, 9, 14]))

    def _grid(self, rows: Rows, widths: str, css: str = "") -> str:
        cells = "".join(f"<div>{cell}</div>" for row in rows for cell in row)
        gap = f"{self.dice.choice([0, 0, 2, 6])}pt {self.dice.choice([10, 16, 24])}pt"
        return f"<div style='display:grid;margin:1em 0;gap:{gap};grid-template-columns:{widths};{css}'>{cells}</div>"

    def _frame(self) -> str:
        ends = f"border-top:{LINE};border-bottom:{LINE};padding:4pt;"
        return self.dice.choice(["", "", ends, f"border:{LINE};padding:4pt;", "background:#eee;padding:4pt;"])

    def _cards(self, cards: list[list[str]], css: str) -> str:
        bold = self.dice.choice(["b", "b", "span"])
        texts = [f"<{bold}>{name}</{bold}><br>{'<br>'.join(lines)}" for name, *lines in cards]
        return self._grid([texts], "1fr " * min(len(cards), self.dice.randint(2, 4)), css)

    def contents(self) -> str:
        dice, page, lines = self.dice, self.dice.randint(1, 200), []
        dots, indent = dice.choice(["", "", ". " * 90]), dice.choice([0, 1.5, 3])
        numbered, css = dice.random() < 0.7, dice.choice(["", "", f"border-bottom:{LINE}"])
        for n in range(2 * len(self.count)):
            page, level = page + dice.randint(0, 9), dice.randint(0, 2) * bool(n)
            number = f"<div style='flex:0 0 {2 + level}em'>{f'{n // 4 + 1}.' * level}{n + 1}</div>" * numbered
            title = f"<div style='flex:1;white-space:nowrap;overflow:hidden'>{self.writer.words(1, 5)} {dots}</div>"
            style = (
                f"display:flex;padding-left:{level * indent}em;{'font-weight:bold;' * (indent > 0 and not level)}{css}"
            )
            lines.append(f"<div style='{style}'>{number}{title}<div style='width:3em' align=right>{page}</div></div>")
        return "".join(lines)

    def output(self) -> str:
        """What a program prints, under the command that ran it."""
        dice, width = self.dice, self.dice.randint(2, 8)
        rows = [[self.writer.code() for _ in range(width)], *(dice.choices(range(9999), k=width) for _ in self.count)]
        lines = [f"$ {self.writer.code()}", *("".join(f"{cell:>11}" for cell in row) for row in rows)]
        css = f"{MONO};margin:0;white-space:pre;{dice.choice(['', 'background:#eee;margin-bottom:1.5pt'])}"
        return f"<div style='{self._frame()}'>{''.join(f'<p style={css!r}>{line}</p>' for line in lines)}</div>"

    def index(self) -> str:
        form = self.dice.choice(["{}, {}", "{} . . . . . . . . . {}"])
        entries = sorted(form.format(self.writer.words(1, 2, "lower"), self.dice.randint(1, 300)) for _ in range(30))
        return f"<div style='columns:{self.dice.randint(2, 3)}'>{'<br>'.join(entries)}</div>"

    def items(self) -> str:
        form, most = (
            self.dice.choice(["{}.", "({})", "•", "1.{}", "2.3.{}", "o", "–", "{})"]),
            self.dice.choice([4, 40]),
        )
        rows = [[form.format(n + 1), self.writer.words(2, most)] for n in self.count]
        return self._grid(rows, "auto 1fr " * (1 + (most == 4 and self.dice.random() < 0.5)), self._frame())

    def references(self) -> str:
        keys = [
            f"[{n + 1}]" if len(self.count) % 2 else f"[{self.writer.word()[:3].title()}{n + 80}]" for n in self.count
        ]
        return self._grid([[key, f"{self.writer.prose(1, 2)} 1999."] for key in keys], "auto 1fr")

    def footnotes(self) -> str:
        rows = [[str(n + 7), self.writer.prose(1, 2)] for n in self.count]
        return self._grid(rows, "auto 1fr", f"font-size:0.8em;border-top:{LINE}")

    def definitions(self) -> str:
        typed = self.dice.random() < 0.7
        terms = [
            f"<span style='{MONO}'>{self.writer.code()}</span>" if typed else self.writer.words(1, 2)
            for _ in self.count
        ]
        return self._grid([[term, self.writer.prose(1, 3)] for term in terms], "auto 1fr")

    def side_heads(self) -> str:
        size = self.dice.choice([1, 1, 1.2, 1.4])
        heads = [f"<b style='font-size:{size}em'>{self.writer.words(1, 3)}</b>" for _ in self.count[:4]]
        rule = self.dice.choice(["", "<hr>"])
        return self._grid([[head, f"{self.writer.prose(1, 5)}{rule}<p></p>"] for head in heads], "1fr 3fr")

    def form(self) -> str:
        blank = f"<div style='min-height:1.2em;border-bottom:{self.dice.choice([LINE, 'none'])}'>{{}}</div>"
        rows = [[f"{self.writer.words(1, 2)}:", blank.format(self.writer.words(1, 4))] for _ in self.count]
        if self.dice.random() < 0.3:
            cells = ["".join(f"<td style='border:{LINE};padding:3pt'>{text}" for text in row) for row in rows * 2]
            pairs = "".join(f"<tr>{left}{right}" for left, right in zip(cells[::2], cells[1::2], strict=True))
            return f"<table style='border-collapse:collapse;font:inherit;margin:1em 0'>{pairs}</table>"
        return self._grid(rows, "auto 1fr " * self.dice.randint(1, 2), self._frame())

    def columns(self) -> str:
        head = self.dice.choice(["", "<b>{}</b><br>"])
        text = "".join(
            f"<p>{head.format(self.writer.words(1, 3))}{self.writer.prose(1, 4)}</p>" for _ in self.count[:6]
        )
        rule = self.dice.choice(["none", LINE])
        return f"<div style='columns:{self.dice.randint(2, 4)};column-rule:{rule};{self._frame()}'>{text}</div>"

    def equations(self) -> str:
        numbered, relation = self.dice.random() < 0.6, self.dice.choice("==≤≈")
        rows = [
            [
                "",
                f"<i>y</i><sub>{n}</sub>",
                relation,
                f"{n + 2}<i>x</i> + <i>{self.writer.code()[-1]}</i>",
                f"({n + 1})" * numbered,
            ]
            for n in self.count[:5]
        ]
        return self._grid(rows, "1fr auto auto 2fr 2em")

    def authors(self) -> str:
        words = self.writer.words
        cards = [
            [words(2, 2, "title"), words(2, 3, "title"), f"{self.writer.word()}@example.org"] for _ in self.count[:6]
        ]
        return self._cards(cards, "text-align:center")

    def addresses(self) -> str:
        def card() -> list[str]:
            name, firm, street, town = (self.writer.words(1, 2, "title") for _ in range(4))
            lines = [
                name,
                firm,
                f"{self.dice.randint(1, 900)} {street}",
                f"{town}, {self.dice.randint(10_000, 99_999)}",
            ]
            return lines + [f"Phone: 555 01{self.dice.randint(10, 99)}"] * self.dice.randint(0, 1)

        return self._cards([card() for _ in self.count[:4]], "")

    def signatures(self) -> str:
        return self._cards([[self.writer.words(2, 3, "title"), self.writer.words(1, 3)] for _ in range(2)], "")

    def panels(self) -> str:
        def items() -> list[str]:
            return [f"• {self.writer.words(2, 9)}" for _ in range(self.dice.randint(2, 5))]

        return self._cards([[self.writer.words(1, 3), *items()] for _ in self.count[:3]], self._frame())

    def legend(self) -> str:
        swatch = (
            "<span style='display:inline-block;width:0.8em;height:0.8em;border-radius:50%;background:#47a'></span> "
        )
        names = [swatch + self.writer.words(1, 2) for _ in range(self.dice.choice([4, 6, 9]))]
        return self._grid([names], "auto " * self.dice.randint(2, 3), f"font-size:0.7em;width:55%;{self._frame()}")

    def listing(self) -> str:
        code, dice = self.writer.code, self.dice
        form = dice.choice(["{:<16}= {:<14}# {}", "{:<16}{:<16}{}", "  {:<18}{:>12}   {}", "{:<14}| {:<14}| {}"])
        remark = dice.choice(["{}", "{}", "<span style='font-family:Liberation Serif'>{}</span>"])
        lines = [
            form.format(
                code(), dice.choice([code(), dice.randint(0, 999)]), remark.format(self.writer.words(1, 3, "lower"))
            )
            for _ in self.count
        ]
        return f"<pre style='{MONO};{self._frame()}'>{'<br>'.join(lines)}</pre>"

    def notice(self) -> str:
        cell = f"<td style='border:{LINE};padding:6pt'>"
        signal, text = f"<b>{self.dice.choice(['WARNING', 'Note', 'CAUTION'])}</b>", self.writer.prose(1, 3)
        rows = self.dice.choice([f"{cell}{signal}{cell}{text}", f"{cell}!{cell}{signal}<tr>{cell}Hot{cell}{text}"])
        return f"<table style='border-collapse:collapse;font:inherit;margin:1em 0'><tr>{rows}</table>"


def document(seed: int) -> tuple[str, Rows]:
    """The HTML of some sections in different styles, and the rows of all its tables."""
    dice, rows, sections = Random(seed), Rows(), []
    for _ in range(8):
        writer, columns, blocks = Writer(dice), dice.choice([1, 1, 1, 2]), []
        for _ in range(10):
            if dice.random() < 0.45:
                table = Table(writer, 8 // columns)
                caption = f"<p>Table {dice.randint(1, 30)}. {writer.words(2, 6)}</p>" * (dice.random() < 0.3)
                blocks.append(caption + table.html())
                rows += table.rows
            else:
                blocks.append(
                    getattr(Lookalikes(writer), dice.choice(LOOKALIKES if columns == 1 else ("items", "listing")))()
                )
            blocks.append(f"<p>{writer.prose(2, 5)}</p>" + f"<h3>{writer.words(1, 4)}</h3>" * (dice.random() < 0.2))
        font = "NanumGothic" if writer.script == "hangul" else dice.choice(FONTS)
        css = f"font:{dice.choice([8, 9, 10, 11]) - columns + 1}pt/{dice.choice([1.1, 1.2, 1.2, 1.35, 1.6])} {font}"
        css += f";columns:{columns};column-gap:2em;break-before:page;text-align:{dice.choice(['left', 'justify'])}"
        sections.append(f"<section style='{css}'>{''.join(blocks)}</section>")
    head = "<!doctype html><meta charset=utf-8><style>@page{size:A4;margin:18mm}</style>"
    return head + "".join(sections), rows
