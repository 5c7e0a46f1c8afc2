"""A source file as pages that MuPDF can run, whether it came as a PDF or as a picture."""

import contextlib
import math
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from pagegate.processors.annotations import Annotations, lift_annotations
from pagegate.processors.picture_device import PictureDevice
from pagegate.schemas.geometry import IDENTITY, Box, Transform

if TYPE_CHECKING:
    from pagegate.processors.extract.font_files import FontFile
    from pagegate.processors.mipmap import Mipmap
    from pagegate.processors.tiff import Tiff

PDF, TIFF = "application/pdf", "image/tiff"
LONGEST_LABEL = 128
USUAL_DPI, USUAL_PIXELS = 200, 6e6
"""OCR first draws a page at this resolution, or at this size if that is less. No stage usually needs more."""

Pixels = NDArray[np.uint8]

pymupdf.TOOLS.mupdf_display_errors(False)
pymupdf.TOOLS.mupdf_display_warnings(False)
# For some fonts PyMuPDF would replace the box of a glyph's ink with one that is a font size tall.
pymupdf.TOOLS.unset_quad_corrections(True)
# Exact colours matter to no stage, and linking a file's colour profiles takes longer than drawing its page.
mupdf.fz_disable_icc()

_open_pages: "WeakSet[SourcePage]" = WeakSet()


def as_pdf(document: pymupdf.Document) -> mupdf.PdfDocument:
    """Use this in place of `mupdf.pdf_specifics`, which makes and drops an empty PDF. That clears MuPDF's cache of
    drawn glyphs, and the next page then takes four times as long to draw.
    """
    return mupdf.PdfDocument(document.this)


def forget_pictures() -> None:
    """MuPDF draws a picture from any finer decoding that it has kept, so pixels would depend on earlier renders.

    Its store can only be emptied whole. The fonts in use are put back, or each page with a logo would load them anew.
    """
    with contextlib.ExitStack() as stack:
        used = {(page.document, xref) for page in _open_pages for xref in page.fonts_in_use}
        fonts = [stack.enter_context(loaded_font(document, xref)) for document, xref in used]
        mupdf.fz_empty_store()
        for key, font in filter(None, fonts):
            mupdf.ll_pdf_store_item(key.m_internal, font, font.size)


@contextlib.contextmanager
def loaded_font(document: pymupdf.Document, xref: int) -> Iterator[tuple[mupdf.PdfObj, Any] | None]:
    """A font's key in MuPDF's store and its `pdf_font_desc`, which is valid in the block. None if it is broken."""
    pdf = as_pdf(document)
    key, font = mupdf.pdf_new_indirect(pdf, xref, 0), None
    with contextlib.suppress(mupdf.FzErrorBase):
        font = mupdf.ll_pdf_load_font(pdf.m_internal, None, key.m_internal)
    try:
        yield (key, font) if font else None
    finally:
        mupdf.ll_pdf_drop_font(font)


def ignore_text(device: mupdf.FzDevice) -> None:
    """Makes a device skip text without looking at its glyphs. Text that clips still reaches it."""
    device.m_internal.fill_text = device.m_internal.stroke_text = device.m_internal.ignore_text = None


class Inventory(mupdf.FzDevice2):  # type: ignore[misc]
    """A device that notes whether a page has things which take a further pass to read."""

    def __init__(self) -> None:
        super().__init__()
        self.has_pictures = self.has_actual_text = False
        self.use_virtual_fill_image()
        self.use_virtual_fill_image_mask()
        self.use_virtual_fill_shade()
        self.use_virtual_begin_metatext()

    def fill_image(self, *_: object) -> None:
        self.has_pictures = True

    fill_image_mask = fill_shade = fill_image

    def begin_metatext(self, _context: object, kind: int, _text: str) -> None:
        self.has_actual_text |= kind == mupdf.FZ_METATEXT_ACTUALTEXT


class SourceFile:
    def __init__(self, data: bytes, media_type: str, *, for_reading: bool = False) -> None:
        """Pages `for_reading` are drawn without comments, and black where they are marked for redaction."""
        self.media_type = media_type
        self._for_reading = for_reading
        self._data = data
        self._page: SourcePage | None = None
        self._font_files: dict[int, FontFile] = {}

    @cached_property
    def document(self) -> pymupdf.Document:
        return pymupdf.open(stream=self._data, filetype=self.media_type.partition("/")[2])

    @cached_property
    def _tiff(self) -> "Tiff":
        from pagegate.processors.tiff import Tiff

        return Tiff(self._data)

    @property
    def page_count(self) -> int:
        return len(self._tiff.frames if self.media_type == TIFF else self.document)

    def page(self, number: int) -> "SourcePage":
        """The page with this number, counted from 1."""
        if self._page is None or self._page.number != number:
            if self.media_type == PDF:
                self._page = SourcePage(self.document, number - 1, number, self._font_files)
                if self._for_reading:
                    self._page.annotations = lift_annotations(self._page.pdf)
            elif self.media_type == TIFF:
                self._page = SourcePage(self._tiff.as_pdf(number), 0, number, {})
            else:
                wrapped = pymupdf.open("pdf", self.document.convert_to_pdf(number - 1, number - 1))
                self._page = SourcePage(wrapped, 0, number, {})
        return self._page


class SourcePage:
    """A PDF page. A picture's page is one too, holding just that picture."""

    def __init__(self, document: pymupdf.Document, index: int, number: int, font_files: dict[int, "FontFile"]) -> None:
        self.document = document
        self.font_files = font_files
        """What extract has learnt of the document's fonts, by xref. All its pages share this."""
        self.number = number
        self.pdf = document[index]
        self.annotations = Annotations()
        self.fonts_in_use: set[int] = set()
        """The xrefs of the fonts in which extract found text."""
        self._mipmaps: dict[int, Mipmap] = {}
        _open_pages.add(self)

    @cached_property
    def drawing(self) -> pymupdf.DisplayList:
        """The page as displayed, interpreted once for all the passes over it."""
        drawing = self.pdf.get_displaylist()
        if self.annotations.redacted:
            black = mupdf.fz_new_image_from_pixmap(pymupdf.Pixmap(pymupdf.csGRAY, 1, 1, b"\0", 0).this, mupdf.FzImage())
            device = mupdf.fz_new_list_device(drawing.this)
            for box in self.annotations.redacted:
                place = mupdf.FzMatrix(box.width, 0, 0, box.height, box.x0, box.y0)
                mupdf.fz_fill_image(device, black, place, 1.0, mupdf.FzColorParams())
            mupdf.fz_close_device(device)
        return drawing

    @cached_property
    def inventory(self) -> Inventory:
        self.run(inventory := Inventory())
        return inventory

    def run(self, device: mupdf.FzDevice, transform: Transform = IDENTITY, area: Box | None = None) -> None:
        """Plays the page to a device and closes that. What `transform` puts outside `area` is skipped."""
        scissor = mupdf.FzRect(*area) if area else mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE)
        mupdf.fz_run_display_list(self.drawing.this, device, mupdf.FzMatrix(*transform), scissor, mupdf.FzCookie())
        mupdf.fz_close_device(device)

    @property
    def label(self) -> str | None:
        """The page's number as the file declares it."""
        if not self.catalog_has("PageLabels"):
            return None
        label: str = mupdf.fz_page_label(self.pdf.this, " " * LONGEST_LABEL, LONGEST_LABEL)
        return label.encode(errors="ignore").decode().strip() or None

    @cached_property
    def fonts(self) -> list[tuple[int, str, str, str, str, str]]:
        """Of each font: its xref, file type, kind, name, name on the page, and encoding."""
        return list(self.pdf.get_fonts())

    def catalog_has(self, path: str) -> bool:
        return not mupdf.pdf_dict_getp(self._trailer, f"Root/{path}").pdf_is_null()

    @cached_property
    def _trailer(self) -> mupdf.PdfObj:
        return mupdf.pdf_trailer(as_pdf(self.document))

    @property
    def to_pdf(self) -> Transform:
        # PyMuPDF's own transformation_matrix leaves out both the turn and the crop of a turned page.
        m = mupdf.FzMatrix()
        mupdf.pdf_page_transform(mupdf.pdf_page_from_fz_page(self.pdf.this), mupdf.FzRect(), m)
        return Transform(m.a, m.b, m.c, m.d, m.e, m.f).inverse()

    def text_trace(self, transform: Transform) -> list[dict[str, Any]]:
        """Spans of glyphs as drawn, in the form of PyMuPDF's `get_texttrace`, which would interpret the page again."""
        spans: list[dict[str, Any]] = []
        self.run(pymupdf.extra.JM_new_texttrace_device(spans), transform)
        return spans

    def render(self, transform: Transform, area: Box, *, text: bool = True, color: bool = False) -> Pixels:
        """The pixels in `area` once `transform` has mapped the displayed page to pixels: grey, or RGB.

        With `text=False`, all but the text: pictures, lines, and letters that are drawn as outlines.
        """
        space = mupdf.fz_device_rgb() if color else mupdf.fz_device_gray()
        bounds = mupdf.fz_round_rect(mupdf.FzRect(*area))
        window = Box(bounds.x0, bounds.y0, bounds.x1, bounds.y1)
        shape = int(max(0, window.height)), int(max(0, window.width))
        pixels = np.full((*shape, 3) if color else shape, 255, np.uint8)
        if not pixels.size:
            return pixels
        samples = mupdf.python_mutable_buffer_data(pixels)
        pixmap = mupdf.fz_new_pixmap_with_bbox_and_data(space, bounds, mupdf.FzSeparations(), 0, samples)
        device = draw = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap)
        if has_pictures := self.inventory.has_pictures:
            usual = min(USUAL_DPI / 72, math.sqrt(USUAL_PIXELS / max(abs(self.pdf.rect), 1)))
            detail = max(1, usual / math.hypot(transform.a, transform.b))
            device = pictures = PictureDevice(draw, window, self._mipmaps, detail, color=color)
        if not text:
            device = mupdf.fz_new_culling_device_with_rects(device, 1, mupdf.FzRect(-1e6, -1e6, 1e6, 1e6))
            ignore_text(device)
        self.run(device, transform, window)
        if device is not draw:
            mupdf.fz_close_device(draw)
        if has_pictures and pictures.error:
            raise pictures.error
        return pixels
