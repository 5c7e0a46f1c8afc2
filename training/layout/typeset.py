"""Documents in random styles whose paragraphs, headings and running heads are known, as HTML for Chromium to print.

The words are invented, since the model sees only their case, length and punctuation. Beside the headings stand the
things that are taken for them: kickers, bylines, pull quotes, key figures, names under portraits, lead-ins and labels.
"""

from random import Random

FONTS = ["Liberation Serif", "Liberation Sans", "Liberation Sans Narrow", "DejaVu Sans", "DejaVu Serif"]
COLORS = ["#036", "#a21", "#075", "#555", "#c60", "#06a"]
SMALL_WORDS = ["of", "the", "and", "in", "to", "for", "a", "on", "with", "is", "by"]
USUAL = ["Introduction", "Summary", "Methods", "Results", "References", "Abstract", "Conclusion", "Overview", "Scope"]
SYLLABLES = "가경고구기도동리마문방비사상성수시안요운의인자장전정조지통하화"
PAGES = ["A4", "A4", "letter", "A4 landscape", "A5"]


class Document:
    def __init__(self, seed: int) -> None:
        self.dice = dice = Random(seed)
        self.headings: list[str] = []
        self.running: list[str] = []
        self.korean = dice.random() < 0.12
        self.designed = dice.random() < 0.45
        """A report or a brochure, as against a manual or a paper."""
        self.numbered, self.counts = dice.random() < (0.1 if self.designed else 0.55), [0, 0, 0]
        self.clauses = self.numbered and dice.random() < 0.2
        """A contract or a regulation, whose paragraphs are numbered."""
        self.font = "NanumMyeongjo" if self.korean else dice.choice(FONTS)
        self.slides, self.side_headings = False, dice.random() < 0.06
        self.accent = dice.choice(COLORS)
        self.spacing = dice.choice([0.3, 0.5, 0.7, 1.0, 1.2] + [0] * 2 * (not self.designed))
        self.styles = [self._heading_style(level) for level in range(3)]

    def html(self) -> str:
        dice, page = self.dice, self.dice.choice(PAGES)
        columns = 1 if page == "A5" else dice.choice([1, 2, 2, 3, 3] if self.designed else [1, 1, 1, 2])
        self.slides = page == "A4 landscape" and dice.random() < 0.7
        columns = 1 if self.side_headings or self.slides else columns
        body = "".join(
            f"<section>{self._opening()}<div style='columns:{columns};gap:2em'>{self._sections()}</div></section>"
            for _ in range(6 if self.slides else 3)
        )
        size, margin = (
            dice.uniform(11, 18) if self.slides else dice.uniform(7.5, 12),
            dice.choice([12, 16, 20, 24, 28, 36]),
        )
        leading = dice.uniform(1.15, 1.5) if self.designed or dice.random() < 0.88 else dice.uniform(1.7, 2.4)
        margins = "".join(self._running_head(edge, size, margin) for edge in ("top", "bottom"))
        return f"""<style>@page{{size:{page};margin:{margin}mm 20mm;{margins}}} section{{break-before:page}}
        body{{font:{size:.1f}pt/{leading:.2f} '{self.font}';margin:0}}
        p,ul,ol{{margin:0 0 {self.spacing}em;text-align:{dice.choice(["left", "left", "justify"])}}}
        p.text{{text-indent:{0 if self.spacing else dice.choice([0, 1, 1.5, 1.5, 3])}em}} ul,ol{{padding-left:1.8em}}
        .row{{display:flex;gap:2.5em;margin:1.5em 0;break-inside:avoid}} .row>*{{flex:1}}
        .row>.side{{flex:0 0 22%}} .side>*{{margin-top:0!important}}
        td{{border-bottom:.5pt solid;padding:.3em}}</style>{body}"""

    def _running_head(self, edge: str, size: float, margin: int) -> str:
        """CSS for up to three texts in the top or the bottom margin."""
        dice, name = self.dice, self._phrase(1, 7, title=True)
        if margin < 16 or dice.random() < 0.35:
            return ""
        name = name.upper() if dice.random() < 0.3 else name
        forms = ["#", "#", "#", "- # -", "Page # of 9", f"{name} | #", f"# {name}", f"© 2020 {name}", "Rev. 2.1"]
        texts = dice.sample([name, dice.choice(forms), self._phrase(1, 4, title=True)], dice.choice([1, 2, 2, 3]))
        texts = texts if edge == "top" or dice.random() < 0.4 else [dice.choice(forms), *texts[: dice.randint(0, 1)]]
        self.running += texts
        css = f"font:{size * dice.choice([0.7, 0.8, 0.9, 0.9, 1, 1]):.1f}pt '{self.font}';white-space:nowrap;"
        css += dice.choice(["", "", "font-style:italic;", "font-weight:bold;", f"color:{self.accent};"])
        inner = "bottom" if edge == "top" else "top"
        css += f"vertical-align:{inner};padding-{inner}:{dice.uniform(4, margin - 11):.1f}mm"
        contents = ['"' + text.replace("#", '" counter(page) "') + '"' for text in texts]
        places = dice.sample(["left", "right", "center"], len(texts))
        return "".join(f"@{edge}-{at}{{content:{each};{css}}}" for at, each in zip(places, contents, strict=True))

    def _word(self) -> str:
        dice = self.dice
        if self.korean:
            return "".join(dice.choices(SYLLABLES, k=dice.randint(2, 4)))
        return "".join(dice.choice("bcdfglmnprstv") + dice.choice("aeiou") for _ in range(dice.randint(2, 4)))

    def _phrase(self, fewest: int, most: int, title: bool = False) -> str:
        dice, count = self.dice, self.dice.randint(fewest, most)
        small = [0 < n < count - 1 and not self.korean and dice.random() < 0.35 for n in range(count)]
        words = [dice.choice(SMALL_WORDS) if each else self._word() for each in small]
        words = [word.capitalize() if not n or (title and not small[n]) else word for n, word in enumerate(words)]
        if count > 2 and dice.random() < 0.1:
            words[-1] = str(dice.randint(1990, 2030))
        if count > 5 and dice.random() < 0.3:
            at = dice.randrange(1, count)
            words[at] = dice.choice([words[at].capitalize(), words[at].upper(), "J. Doe", f"{dice.randint(1, 9)}.5"])
        if count > 3 and dice.random() < count / 25:
            words[dice.randrange(count - 1)] += ","
        return " ".join(words)

    def _prose(self, most: int = 5) -> str:
        return " ".join(self._phrase(6, 20) + "." for _ in range(self.dice.randint(1, most)))

    def _heading_style(self, level: int) -> dict[str, str]:
        dice = self.dice
        size = dice.choice(
            [[1.2, 1.4, 1.7, 2.0, 2.4, 3.0], [1.0, 1.1, 1.2, 1.3, 1.5], [0.9, 1.0, 1.0, 1.0, 1.1]][level]
        )
        bold, color = dice.random() < (0.65 if size < 1.2 else 0.55), dice.random() < (0.55 if self.designed else 0.15)
        plain = not bold and size < 1.15
        capitals, other_font = dice.random() < (0.4 if plain else 0.15), dice.random() < 0.35 and not self.korean
        italic = dice.random() < (0.6 if plain and not (capitals or color or other_font) else 0.05)
        above = dice.uniform(1.6 if plain else 0.7, 2.6) / size**0.5
        css = f"font-size:{size}em;margin:{above:.2f}em 0 {above * dice.uniform(0, 0.7):.2f}em;break-after:avoid;"
        css += (
            f"line-height:{dice.uniform(1.05, 1.3):.2f};" + "font-weight:bold;" * bold + "font-style:italic;" * italic
        )
        css += f"color:{self.accent};" * color + f"font-family:{dice.choice(FONTS)};" * other_font
        css += "text-align:center;" * (dice.random() < 0.15 / (level + 1))
        css += dice.choices(["", "border-bottom:1px solid;", "background:#dde;padding:.2em;"], [10, 1.5, 1])[0]
        case = "capitals" if capitals else dice.choice(["title", "sentence"])
        return {"css": css, "case": case, "end": ":" * (level == 2 and dice.random() < 0.2)}

    def _heading(self, level: int) -> str:
        dice, style = self.dice, self.styles[level]
        most = dice.choices([2, 5, 9, 18], [4, 8, 3, 0.7 if level else 12 if self.slides else 3])[0]
        text = (
            dice.choice(USUAL) if dice.random() < 0.08 else self._phrase(most // 3 + 1, most, style["case"] == "title")
        )
        self.counts[level:] = [self.counts[level] + 1, *[0] * (2 - level)]
        self.number = ".".join(str(max(1, count)) for count in self.counts[self.clauses and level > 0 : level + 1])
        if self.numbered and (level < 2 or style["case"] == "title"):
            text = f"{self.number}{'.' * self.clauses} {text}"
        text = (text.upper() if style["case"] == "capitals" else text) + (style["end"] or "?" * (dice.random() < 0.04))
        self.headings.append(text)
        return f'<div style="{style["css"]}">{text}</div>'

    def _line(self, text: str, *choices: str) -> str:
        return f'<p style="{self.dice.choice(choices).replace("ACCENT", self.accent)}">{text}</p>'

    def _opening(self) -> str:
        dice, html = self.dice, ""
        if dice.random() < 0.3:
            kicker = self._phrase(1, 4, title=True)
            html += self._line(
                dice.choice([kicker, kicker.upper()]), "font-weight:bold", "color:ACCENT", "font-size:.9em"
            )
        if not self.slides and dice.random() < 0.1:  # A statement's title, in short centred lines over its table.
            lines = [self._phrase(2, 6, title=True) for _ in range(dice.randint(2, 4))]
            self.headings.append(" ".join(lines))
            return html + self._line(" <br>".join(lines), "font-weight:bold;text-align:center") + self._table()
        if self.slides or dice.random() < 0.75:
            if not (self.designed or html) and dice.random() < 0.25:
                self.headings.append(f"{dice.choice(['Chapter', 'Part', 'Appendix'])} {dice.randint(1, 20)}")
                html += f'<div style="{self.styles[0]["css"]};zoom:.85">{self.headings[-1]}</div>'
            html += self._heading(dice.choice([0, 0, 0, 1, 2]))
            if self.designed and dice.random() < 0.4:
                html += self._line(
                    self._prose(2), "font-size:1.4em;color:ACCENT", "font-size:1.2em", "font-weight:bold"
                )
            elif dice.random() < 0.2:
                place = dice.choice(["text-align:center;", "text-align:center;", ""])
                names = ", ".join(self._phrase(2, 2, title=True) for _ in range(dice.randint(1, 4)))
                html += self._line(names, f"{place}font-size:1.15em", f"{place}font-weight:bold", place)
                html += self._line(self._phrase(3, 7, title=True), f"{place}font-style:italic;margin-bottom:2em")
        return html

    def _sections(self) -> str:
        dice, html = self.dice, ""
        blocks = [self._text, self._list, self._lead_in, self._figure, self._table]
        blocks += [self._lines, self._quote, self._cards, self._entries, self._listing]
        if self.slides:
            return "".join(block() for block in dice.choices([*blocks[1:5], self._cards, self._cards], k=2))
        for index in range(dice.randint(3, 7)):
            level, heading = dice.choice([1, 2]), ""
            if index or dice.random() < 0.6:
                heading = self._heading(level) + (self._heading(2) if level == 1 and dice.random() < 0.2 else "")
            text = dice.choices(blocks[:6], [12, 3, 1, 1, 1.5, 0.7])[0]()
            if heading and self.clauses:
                text = "".join(self._line(f"{self.number}.{n}. {self._prose(2)}", "") for n in (1, 2, 3))
            weights = [8, 2, 2, 1.5, 1, 1.5, *([1.2, 2.0] if self.designed else [0.3, 0.1])]
            weights += [0.5, 0.0] if self.designed else [2.5, 0.8]
            text += "".join(block() for block in dice.choices(blocks, weights, k=dice.randint(0, 2)))
            side = f"<div class=row><div class=side>{heading}</div><div>{text}</div></div>"
            html += side if self.side_headings else heading + text
        return html

    def _text(self) -> str:
        dice = self.dice
        if dice.random() < 0.15:  # A paragraph of one line, or with no full stop.
            return f"<p class=text>{self._phrase(5, 25)}{dice.choice(['', '.', ':'])}</p>"
        run_in = f"<b>{self._phrase(1, 3)}{dice.choice('.:')}</b> " * (dice.random() < 0.1)
        return f"<p class=text>{run_in}{self._prose(dice.choice([1, 3, 6]))}</p>"

    def _list(self) -> str:
        dice, tag = self.dice, self.dice.choice(["ul", "ol"])
        counter = dice.choice(["decimal", "decimal", "lower-alpha", "lower-roman"]) if tag == "ol" else "disc"
        most, end, gap = dice.choice([3, 8, 22, 30]), dice.choice(["", "", ".", ";"]), dice.choice([0, 0.3, 0.7])
        items = (f"<li style='margin:{gap}em 0'>{self._phrase(1, most)}{end}" for _ in range(dice.randint(2, 5)))
        return f"<{tag} style='list-style:{counter}'>{''.join(items)}</{tag}>"

    def _lead_in(self) -> str:
        lead = self._phrase(3, 12) + self.dice.choice([":", ":", ":", ""])
        return self._line(lead, "", "", "", "margin-top:1em") + self._list()

    def _figure(self) -> str:
        dice = self.dice
        bars = "".join(f"<circle cx={30 + 25 * n} cy={dice.randint(20, 70)} r=16 fill='#79b'/>" for n in range(5))
        label = self._line(
            self._phrase(1, 9), "font-size:.85em", "font-style:italic", "font-size:.8em;font-weight:bold"
        )
        return f"<div style='margin:1em 0 1.5em;break-inside:avoid'><svg width=170 height=90>{bars}</svg>{label}</div>"

    def _table(self) -> str:
        dice, columns = self.dice, self.dice.randint(1, 3)
        rows = [[self._word() for _ in range(columns + 1)]]
        rows += [[self._phrase(1, 2), *(str(dice.randint(1, 999)) for _ in range(columns))] for _ in range(4)]
        cells = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
        unit = self._line(f"({self._phrase(2, 4)})", "font-size:.85em", "font-style:italic") * (dice.random() < 0.25)
        return (
            f"{unit}<table style='width:100%;font:inherit;border-collapse:collapse;margin:.6em 0 1.5em'>{cells}</table>"
        )

    def _lines(self) -> str:
        """An address, a signature, a link, or fields of a form."""
        dice = self.dice
        match dice.randrange(4):
            case 0:
                style = dice.choice(["", "font-weight:bold", "text-align:center", "font-style:italic"])
                html = "".join(self._line(self._phrase(1, 5, title=True), style) for _ in range(dice.randint(2, 6)))
            case 1:
                html = self._line(self._phrase(2, 3, title=True), "font-weight:bold;margin:0", "color:ACCENT;margin:0")
                html += self._line(self._phrase(1, 4, title=True), "", "font-style:italic")
            case 2:
                link = f"{self._phrase(3, 8)} {dice.randint(2, 99)}"
                html = self._line(link, "font-weight:bold;font-size:.9em", "color:ACCENT")
            case _:
                fields = (f"<b>{self._phrase(1, 2)}:</b> {self._phrase(1, 3)}" for _ in range(dice.randint(1, 4)))
                html = "".join(self._line(field, "") for field in fields)
        return f"<div style='margin:1.2em 0'>{html}</div>"

    def _entries(self) -> str:
        """Terms over their definitions, references that hang, numbered notes or an index, with no white between."""
        dice, count = self.dice, range(1, self.dice.randint(3, 7))
        match dice.randrange(4):
            case 0:
                term = dice.choice(["font-weight:bold", "font-family:monospace", "font-style:italic", ""])
                rows = [(self._phrase(1, 3), term) for _ in count]
                rows = [each for row in rows for each in (row, (self._prose(2), "margin:0 0 .4em 2.5em"))]
            case 1:
                rows = [(self._prose(2), "padding-left:2em;text-indent:-2em") for _ in count]
            case 2:
                mark = dice.choice(["{} ", "{}. ", "[{}] ", "<sup>{}</sup> "])
                rows = [(mark.format(number) + self._prose(2), "font-size:.85em") for number in count]
            case _:
                pages = ["", *[f", {dice.randint(1, 300)}"] * 3]
                entries = (self._phrase(1, 5).lower() + dice.choice(pages) for _ in range(4 * len(count)))
                rows = [(entry, f"padding-left:{dice.choice([0, 1.2, 1.2, 2.4])}em") for entry in entries]
        return f"<div style='margin:1em 0'>{''.join(self._line(text, f'margin:0;{css}') for text, css in rows)}</div>"

    def _listing(self) -> str:
        dice = self.dice
        forms = ["{} = {}({})", "$ {} --{} {}", "  {}: {} {}", "{} /{}/{}"]
        lines = (dice.choice(forms).format(*(self._word() for _ in range(3))) for _ in range(dice.randint(1, 6)))
        style = f"font:{dice.choice([0.85, 1])}em 'Liberation Mono';margin:{dice.choice([0, 0.5])}em 2em"
        return self._line(self._phrase(4, 14) + ":", "margin:0") + f'<pre style="{style}">{chr(10).join(lines)}</pre>'

    def _quote(self) -> str:
        dice, text = self.dice, self._phrase(7, 24) + "."
        styles = ["font-size:1.5em;color:ACCENT", "font-weight:bold", "font-style:italic", "font-size:1.25em"]
        html = self._line(dice.choice([text, f"“{text}”"]), *styles)
        source = self._line(self._phrase(2, 4, title=True), "font-weight:bold", "font-size:.9em") * dice.randint(0, 1)
        return f"<div style='margin:1.3em 0'>{html}{source}</div>"

    def _cards(self) -> str:
        """A row of key figures, of portraits, or of panels with headings."""
        dice, kind = self.dice, self.dice.randrange(4)
        name = dice.choice(["font-weight:bold;margin:0", "color:ACCENT;font-weight:bold;margin:0"])

        def card() -> str:
            if kind == 0:
                figure = f"{dice.randint(2, 900)}{dice.choice([' million', 'bn', '.5 bn', ' years', '.2 tonnes'])}"
                return self._line(figure, "font-size:2em;color:ACCENT;margin:0") + self._line(self._phrase(2, 7), "")
            if kind == 1:
                portrait = "<svg width=120 height=120><circle cx=60 cy=60 r=59 fill='#ba9'/></svg>"
                return portrait + self._line(self._phrase(2, 2, True), name) + self._line(self._phrase(1, 5, True), "")
            under = self._line(self._phrase(4, 14), "font-size:.85em", "", "font-size:.85em;color:#555")
            return self._heading(2) + dice.choice(
                [self._list(), self._line(self._prose(1), ""), under + self._figure()]
            )

        return f"<div class=row>{''.join(f'<div>{card()}</div>' for _ in range(2))}</div>"
