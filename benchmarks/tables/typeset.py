"""Samples as HTML and LaTeX, and those as PDFs from Chromium, LibreOffice and pdfTeX."""

import subprocess
from html import escape
from pathlib import Path
from random import Random

from pagegate.evaluation.grid import Cell
from samples import Sample, Writer

STYLES = ("boxed", "level", "booktabs", "borderless", "striped", "upright")
LOOKALIKES = ("contents", "list", "form", "columns", "references", "equations", "authors", "bars", "notice", "index")
LINE = "0.6pt solid #333"
FONTS = ("Liberation Serif", "Liberation Sans", "DejaVu Sans", "Noto Serif", "Noto Sans")


def html_table(sample: Sample, style: str, font: str, random: Random) -> str:
    """Every cell carries its own style, which is all that LibreOffice reads."""
    numbers, labels = random.choice(["right", "right", "center"]), random.choice(["center", "same", "same"])
    valign, bold = random.choice(["top", "top", "middle"]), style == "borderless" or random.random() < 0.75
    padding = f"{random.choice([0.5, 1, 2, 4])}pt {random.choice([3, 5, 8])}pt"
    tint, height = random.choice(["#dde6f3", "#eeeeee"]), len(sample.rows)

    def tag(cell: Cell) -> str:
        header, end = cell.role == "column_header", cell.row + cell.row_span
        align = numbers if sample.kinds[cell.col] == "n" else "left"
        align = "center" if cell.col_span > 1 or (header and labels == "center" and cell.col) else align
        closes = end in (sample.header_rows, height)
        sides = {
            "boxed": "top bottom left right",
            "level": "top bottom",
            "booktabs": "top " * (cell.row == 0) + "bottom" * (closes or cell.col_span > 1),
            "upright": "left right " + "top " * (cell.row == 0) + "bottom" * (closes or header),
        }.get(style, "")
        css = "".join(f"border-{side}:{LINE};" for side in sides.split())
        if style == "striped" and (header or (cell.row - sample.header_rows) % 2):
            css += "background:#24466b;color:white;" if header else f"background:{tint};"
        css += "white-space:nowrap;" if sample.kinds[cell.col] in "nw" and not header else ""
        text = f"<b>{escape(cell.text)}</b>" if header and bold else escape(cell.text)
        spans = f'rowspan="{cell.row_span}" colspan="{cell.col_span}" align="{align}" valign="{valign}"'
        return f'<td {spans} style="padding:{padding};{css}"><p style="margin:0;{font}">{text}</p></td>'

    rows = [f"<tr style='break-inside:avoid'>{''.join(map(tag, row))}</tr>" for row in sample.grid.rows]
    head, body = "".join(rows[: sample.header_rows]), "".join(rows[sample.header_rows :])
    head = f"<thead>{head}</thead>" if random.random() < 0.7 else head
    width = random.choice(['width="100%"', 'width="80%"', ""])
    return f'<table {width} cellspacing="0" cellpadding="4" style="border-collapse:collapse">{head}{body}</table>'


def html_lookalike(kind: str, writer: Writer) -> str:
    """Text in columns that is no table."""
    random, things = writer.random, writer.pick("things", 12)

    def lines(rows: list[list[str]], widths: str) -> str:
        cells = "".join(f"<div>{cell}</div>" for row in rows for cell in row)
        return (
            f"<div style='display:grid;gap:{random.choice([1, 5])}pt 14pt;grid-template-columns:{widths}'>{cells}</div>"
        )

    if kind == "contents":
        return lines(
            [[f"{n // 3 + 1}.{n % 3 + 1}", name, str(3 + 4 * n)] for n, name in enumerate(things)], "2em 1fr 2em"
        )
    if kind == "list":
        mark = random.choice(["{}.", "({})", "•", "1.{}"])
        return lines([[mark.format(n + 1), writer.prose(random.randint(1, 3))] for n in range(7)], "2em 1fr")
    if kind == "form":
        blank = "<div style='border-bottom:0.6pt solid;min-height:1.2em'>{}</div>"
        return lines([[f"{name}:", blank.format(writer.one("states"))] for name in things], "1fr 1fr")
    if kind == "columns":
        rule = random.choice(["", f"border-top:{LINE};border-bottom:{LINE};column-rule:{LINE}"])
        paragraphs = "".join(f"<p>{writer.prose(4)}</p>" for _ in range(6))
        css = f"columns:{random.randint(2, 4)};text-align:{random.choice(['left', 'justify'])};{rule}"
        return f"<div style='{css}'>{paragraphs}</div>"
    if kind == "references":
        return lines([[f"[{n + 1}]", f"{writer.prose(2)} {1990 + n}."] for n in range(8)], "2em 1fr")
    if kind == "equations":
        return lines(
            [["", f"<i>y</i><sub>{n}</sub>", "=", f"{n + 2}<i>x</i> + <i>b</i>", f"({n + 1})"] for n in range(4)],
            "1fr 1em 1em 2fr 2em",
        )
    if kind == "authors":
        rows = [writer.pick("groups", 3), writer.pick("accounts", 3), [f"desk{n}@example.org" for n in range(3)]]
        return f"<center>{lines(rows, '1fr 1fr 1fr')}</center>"
    if kind == "bars":
        values = [random.randint(5, 95) for _ in things]
        bar = "<span style='display:inline-block;background:#47a;height:1em;width:{0}%'></span> {0}"
        return lines([[name, bar.format(value), ""] for name, value in zip(things, values, strict=True)], "1fr 1fr 2em")
    if kind == "notice":
        cell = f"<td style='border:{LINE};padding:6pt'>"
        return f"<table cellspacing=0><tr>{cell}<b>WARNING</b></td>{cell}{writer.prose(3)}</td></tr></table>"
    entries = sorted(f"{name}, {random.randint(1, 300)}" for name in writer.pick("things", 60))
    return f"<div style='columns:3'>{'<br>'.join(entries)}</div>"


def html_font(writer: Writer) -> str:
    random = writer.random
    family = random.choice(["NanumGothic", "NanumMyeongjo"] if writer.language == "ko" else FONTS)
    size, leading = random.choice([8, 9, 10, 11]), random.choice(["normal", 1.2, 1.4])
    return f"font-family:'{family}';font-size:{size}pt;line-height:{leading};word-break:keep-all"


def html_page(name: str, body: str, font: str, writer: Writer, caption: bool) -> str:
    title = f"<p>{writer.one('table')} {writer.random.randint(1, 9)}. {writer.one('accounts')}</p>" if caption else ""
    before, after = (f"<p>{writer.prose(writer.random.randint(1, 5))}</p>" for _ in range(2))
    return f'<h2 style="page-break-before:always">{name}</h2><div style="{font}">{before}{title}{body}{after}</div>'


def latex_page(name: str, sample: Sample, style: str, writer: Writer) -> str:
    random, bar = writer.random, "|" if style in ("boxed", "upright") else ""
    width = f"p{{{9 / max(1, sample.kinds.count('t')):.1f}cm}}"
    forms = {"l": random.choice(["p{3cm}", "p{4.5cm}"]), "t": width, "w": "l", "n": random.choice("rc")}
    bold = style == "borderless" or random.random() < 0.5
    top, middle, bottom = {
        "booktabs": (r"\toprule", r"\midrule", r"\bottomrule"),
        "borderless": ("", "", ""),
    }.get(style, (r"\hline",) * 3)
    lines, cells = [top], sample.grid.cells
    for r in range(len(sample.rows)):
        row = sorted((cell for cell in cells if cell.row <= r < cell.row + cell.row_span), key=lambda cell: cell.col)
        texts = []
        for cell in row:
            text = cell.text.replace("%", r"\%").replace("–", "--") if cell.row == r else ""
            text = rf"\textbf{{{text}}}" if bold and r < sample.header_rows else text
            texts.append(rf"\multicolumn{{{cell.col_span}}}{{c{bar}}}{{{text}}}" if cell.col_span > 1 else text)
        if r + 1 in (sample.header_rows, len(sample.rows)):
            rule = middle + r"\endhead" if r + 1 == sample.header_rows else bottom
        elif style == "booktabs":
            rule = "".join(rf"\cmidrule(lr){{{c.col + 1}-{c.col + c.col_span}}}" for c in row if c.col_span > 1)
        else:
            ended = [c for c in row if c.row + c.row_span == r + 1 and style in ("boxed", "level")]
            rule = "".join(rf"\cline{{{c.col + 1}-{c.col + c.col_span}}}" for c in ended)
        lines.append(" & ".join(texts) + r" \\ " + rule)
    columns = bar + bar.join(forms[kind] for kind in sample.kinds) + bar
    size = r"\scriptsize" if len(sample.kinds) > 4 else random.choice([r"\small", ""])
    table = "\n".join([rf"{{{size}\begin{{longtable}}{{{columns}}}", *lines, r"\end{longtable}}"])
    return "\n".join([rf"\newpage\section*{{{name}}}", writer.prose(4), table, writer.prose(4)])


def to_pdf(engine: str, pages: list[str], folder: Path) -> Path:
    source = folder / f"{engine}.{'tex' if engine == 'latex' else 'html'}"
    if engine == "latex":
        head = r"\documentclass{article}\usepackage{booktabs,longtable}"
        head += r"\usepackage[a4paper,margin=12mm,bottom=25mm]{geometry}"
        source.write_text("\n".join([head, r"\begin{document}", *pages, r"\end{document}"]), encoding="utf-8")
        commands = [["pdflatex", "-interaction=batchmode", source.name]] * 3  # A long table's widths settle by passes.
    else:
        head = "<!doctype html><meta charset=utf-8><style>@page{size:A4;margin:18mm}*{print-color-adjust:exact}</style>"
        source.write_text(head + "\n".join(pages), encoding="utf-8")
        profile = folder.resolve() / f"{engine}-profile"
        chromium = [
            "chromium",
            "--headless",
            "--no-sandbox",
            "--disable-background-networking",
            f"--user-data-dir={profile}",
        ]
        office = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless", "--writer"]
        commands = [
            [*chromium, "--no-pdf-header-footer", f"--print-to-pdf={engine}.pdf", source.name]
            if engine == "chromium"
            else [*office, "--convert-to", "pdf", source.name]
        ]
    for command in commands:
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return source.with_suffix(".pdf")
