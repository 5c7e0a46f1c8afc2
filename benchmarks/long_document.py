"""How time and memory grow with a document's length: `python benchmarks/long_document.py 200 2000`."""

import random
import sys
import tempfile
from pathlib import Path

import pymupdf
from corpus import measure

VOCABULARY = (
    "the pump valve seal pressure operator checks before after each shift inlet outlet filter is of and a to "
    "record replace inspect housing coolant flow alarm limit service motor bearing shaft level drain supply"
)


def manual(pages: int) -> bytes:
    """Two columns of prose under a numbered heading, a running header and footer, and a table on every third page."""
    document, chance = pymupdf.open(), random.Random(pages)

    def sentence() -> str:
        return " ".join(chance.choices(VOCABULARY.split(), k=chance.randint(8, 20))).capitalize() + "."

    for number in range(1, pages + 1):
        page = document.new_page()
        sheet = page.new_shape()
        sheet.insert_text((56, 36), "Service manual, revision 7", fontsize=8)
        sheet.insert_text((290, 815), str(number), fontsize=8)
        sheet.insert_text((56, 84), f"{number} {sentence()[:24].rstrip('. ')}", fontsize=15, fontname="hebo")
        bottom = 600 if number % 3 == 0 else 780
        for left in (56, 310):
            for top in range(100, bottom - 100, 115):
                paragraph = " ".join(sentence() for _ in range(4))
                sheet.insert_textbox((left, top, left + 230, top + 112), paragraph, fontsize=9.5, fontname="tiro")
        for row in range(8 * (number % 3 == 0)):
            for column, title in enumerate(("Part", "Stock", "Price", "Weeks")):
                cell = pymupdf.Rect(56 + 120 * column, 620 + 18 * row, 176 + 120 * column, 638 + 18 * row)
                sheet.draw_rect(cell)
                text = str(chance.randint(1, 9999)) if row else title
                sheet.insert_text((cell.x0 + 4, cell.y1 - 5), text, fontsize=9, fontname="helv" if row else "hebo")
        sheet.finish(width=0.5)
        sheet.commit()
    return document.tobytes(garbage=1, deflate=True)


def main(lengths: list[int]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for pages in lengths:
            file = Path(scratch, f"manual-{pages}.pdf")
            file.write_bytes(manual(pages))
            cost = measure([sys.executable, "-m", "pagegate", "parse", file, "--out", Path(scratch, "out")])
            print(
                f"{pages:>6} pages: {cost.wall:.1f} s wall, {cost.cpu:.1f} s CPU, largest process {cost.peak_mb:.0f} MB"
            )


if __name__ == "__main__":
    main([int(argument) for argument in sys.argv[1:]] or [200, 2000])
