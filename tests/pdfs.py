"""PDFs from a few readable lines. Positions are in points from the top left; `y` is a baseline."""

from functools import cache

import pymupdf

A4 = (595, 842)
PROSE = (
    "The night shift checks each pump before the line starts. An operator notes the inlet pressure, "
    "looks for leaks under the housing and signs the log that is kept beside the control cabinet."
)
CODES = "Alarm E417 sounds above 80 mTorr. Fit gasket GS-4471 before you restart the line."


@cache
def _font(name):
    return pymupdf.Font(name)


class Sheet:
    """One page. Its methods return it, so that they chain; `page` is PyMuPDF's page for anything else."""

    def __init__(self, size=A4):
        self.document = pymupdf.open()
        self.page = self.document.new_page(width=size[0], height=size[1])

    def next_page(self, size=A4):
        self.page = self.document.new_page(width=size[0], height=size[1])
        return self

    def text(self, x, y, text, size=11, font="helv", **options):
        """One line. Fonts: helv, hebo, heit, tiro, tibo, tiit, cour; Hangul and Cyrillic bring their own."""
        if any(ord(character) > 255 for character in text):
            writer = pymupdf.TextWriter(self.page.rect)
            writer.append((x, y), text, font=_font(font), fontsize=size)
            writer.write_text(self.page, **options)
        else:
            self.page.insert_text((x, y), text, fontsize=size, fontname=font, **options)
        return self

    def paragraph(self, x, y, text, width=450, size=11, font="helv", leading=1.3, **options):
        line = ""
        for word in text.split():
            if line and _font(font).text_length(f"{line} {word}", size) > width:
                self.text(x, y, line, size, font, **options)
                line, y = word, y + size * leading
            else:
                line = f"{line} {word}".strip()
        return self.text(x, y, line, size, font, **options)

    def box(self, x0, y0, x1, y1, fill=None, stroke=None, **options):
        self.page.draw_rect((x0, y0, x1, y1), fill=fill, color=stroke, **options)
        return self

    def rule(self, x0, y0, x1, y1, width=0.6):
        self.page.draw_line((x0, y0), (x1, y1), width=width)
        return self

    def table(self, x, y, rows, widths, height=20, ruled=True, size=10):
        """A plain grid with a bold first row, whose top left corner is at (x, y)."""
        edges = [x + sum(widths[:count]) for count in range(len(widths) + 1)]
        for r, row in enumerate(rows):
            for left, text in zip(edges, row, strict=False):
                self.text(left + 4, y + (r + 0.7) * height, text, size, "helv" if r else "hebo")
        if ruled:
            for r in range(len(rows) + 1):
                self.rule(x, y + r * height, edges[-1], y + r * height)
            for edge in edges:
                self.rule(edge, y, edge, y + len(rows) * height)
        return self

    def picture(self, x0, y0, x1, y1, png):
        self.page.insert_image((x0, y0, x1, y1), stream=png, keep_proportion=False)
        return self

    def png(self, dpi=200, turn=0):
        matrix = pymupdf.Matrix(dpi / 72, dpi / 72).prerotate(turn)
        pixmap = self.page.get_pixmap(matrix=matrix, colorspace=pymupdf.csGRAY)
        pixmap.set_dpi(dpi, dpi)
        return pixmap.tobytes("png")

    def scanned(self, dpi=200, turn=0):
        """A new sheet that is a picture of this page."""
        width, height = self.page.rect.width, self.page.rect.height
        size = (height, width) if turn % 180 == 90 else (width, height)
        return Sheet(size).picture(0, 0, *size, self.png(dpi, turn))

    def pdf(self, **options):
        self.document.subset_fonts()
        return self.document.tobytes(garbage=1, deflate=True, no_new_id=True, **options)
