"""Where an element is in a file that has no pages."""

from typing import Literal

from pagegate.schemas.base import Model

NO_PAGE = 0
"""The `page` of whatever is in such a file."""

Story = Literal["header", "footer", "footnotes", "endnotes", "comments", "notes"]


class Locator(Model):
    """A place in the terms of the file's format. Numbers count from 1, and what does not apply is null."""

    slide: int | None = None
    sheet: str | None = None
    range: str | None = None
    """Cells of a sheet or a CSV file, such as `B4:F9`."""
    story: Story | None = None
    """Text that is apart from the body. `notes` are a slide's speaker notes."""
    paragraph: int | None = None
    """Within its story, in a Word or Hangul file, a web page or a mail. A table counts as one."""
    line: int | None = None
    """In a text or Markdown file."""
    anchor: str | None = None
    """In a web page, the last `id` up to here, for use after # in its address."""
    picture: int | None = None
    """The picture from which OCR read the text, as numbered in the document's `pictures`."""

    def __str__(self) -> str:
        """Such as "slide 3, notes" or "sheet Pumps, B4:F9"."""
        parts = [
            self.slide and f"slide {self.slide}",
            self.sheet and f"sheet {self.sheet}",
            self.range,
            self.story,
            self.paragraph and f"paragraph {self.paragraph}",
            self.line and f"line {self.line}",
            self.picture and f"picture {self.picture}",
        ]
        return ", ".join(part for part in parts if part)
