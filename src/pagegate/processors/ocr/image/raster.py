"""A region of a page as pixels: rendered at a size that suits its print, cleaned, and set level."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from pagegate.processors.ocr.engine import Gray
from pagegate.processors.ocr.image.pixels import find_components, quantiles, shrunk, window_of
from pagegate.processors.source import USUAL_DPI, USUAL_PIXELS
from pagegate.schemas.geometry import Box, Transform

cv2.setNumThreads(0)  # the runtimes use a process for each core

Draw = Callable[[Transform, Box], Gray]
"""Gives the pixels in a box, once a transform has mapped the reading frame to pixels."""

DPI = USUAL_DPI
"""Ten-point type is then 28 pixels tall, the height that the recognizer reads."""
LEAST_PIXELS, FIRST_PIXELS, MAX_PIXELS = 6e5, USUAL_PIXELS, 30e6
"""The least and the greatest size of a first render, and of a second one for print that proved small."""
SMALL_EM, GOOD_EM = 19, 28
"""Type under the first size in pixels is rendered again at the second."""
MAX_PICTURE_ZOOM = 1.7
"""The smallest marks in a picture are more often its texture than print."""
INK = 185
"""With the paper at 255, what is darker than this is ink."""
PALEST, DEEP, MOST_GAIN = 40, 170, 3
"""Marks that are darker than their ground by the first amount are deepened to the second, by at most this factor."""
GRAIN = 3
"""The median step between neighbouring pixels above which a scan is grainy."""
SPECKS = 2e-3
"""The share of lone black pixels above which a scan is speckled."""
BARE = 6
"""Bare paper differs from its usual shade by no more than this, on average over a few pixels."""
UNEVEN = 20
"""Paper whose brightness varies less than this is evenly lit."""
MIN_LETTERS = 12
"""Fewer marks than this show neither the size of the print nor its slant."""
MANY_LETTERS = 150
"""Fewer marks than this may be the bars of a chart, and do not prove that the print is large."""
MIN_ALIGNMENT = 2.0
"""How much better marks line up at the best angle than at an ordinary one, if they are text."""
PATCH = 70
"""The side of a patch of text, in half letters: about a narrow column."""
MIN_SKEW = 0.08
"""Degrees. Less moves the end of a line by under two pixels."""


@dataclass(frozen=True)
class Raster:
    gray: Gray
    dpi: float
    to_frame: Transform
    """From its pixels to the reading frame that the page had when it was rendered."""
    em: float
    """The size of the usual print in pixels: the unit of every threshold about ink."""
    degrees: float = 0.0
    """How far it has been turned clockwise."""
    steps: tuple[str, ...] = ()

    def turned(self, degrees: float) -> "Raster":
        """Turned clockwise about its centre, on a canvas that loses nothing."""
        if not degrees:
            return self
        height, width = self.gray.shape
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        size = round(abs(width * cos) + abs(height * sin)), round(abs(width * sin) + abs(height * cos))
        a, b, c, d, e, f = forward = rotation(degrees, (width, height), size)
        if degrees % 90:
            matrix = np.array([[a, c, e + (a + c - 1) / 2], [b, d, f + (b + d - 1) / 2]])  # OpenCV counts from centres
            paper = float(np.median(np.concatenate([self.gray[[0, -1]].ravel(), self.gray[:, [0, -1]].ravel()])))
            gray = cv2.warpAffine(self.gray, matrix, size, borderValue=(paper,))
        else:
            gray = np.ascontiguousarray(np.rot90(self.gray, -round(degrees / 90)))
        to_frame = forward.inverse().then(self.to_frame)
        return replace(self, gray=np.asarray(gray), to_frame=to_frame, degrees=(self.degrees + degrees) % 360)


def rotation(degrees: float, size: tuple[float, float], new_size: tuple[float, float]) -> Transform:
    """A clockwise turn that takes the centre of one rectangle to the centre of another."""
    cos, sin = round(math.cos(math.radians(degrees)), 12), round(math.sin(math.radians(degrees)), 12)
    centred = Transform(e=-size[0] / 2, f=-size[1] / 2).then(Transform(cos, sin, -sin, cos))
    return centred.then(Transform(e=new_size[0] / 2, f=new_size[1] / 2))


def render(draw: Draw, box: Box, source_dpi: float | None, *, whole_page: bool) -> tuple[Raster, float]:
    """A box of the reading frame, and the clockwise turn that would level its lines (though maybe upside down)."""

    def at(dpi: float, pixels: float) -> Raster:
        raster = _cleaned(_drawn(draw, box, min(dpi, 72 * math.sqrt(pixels / box.area)), source_dpi))
        return _without_margins(_evenly_lit(raster)) if whole_page else raster

    # A picture file may state any resolution, and so seem to be a page the size of a stamp.
    least = min(source_dpi, 72 * math.sqrt(LEAST_PIXELS / box.area)) if source_dpi and whole_page else 0
    raster = at(max(DPI, least), FIRST_PIXELS)
    letters = _letters(raster)
    if raster.dpi < DPI / 2 and len(letters) < 4 * MANY_LETTERS:  # a large sheet, whose print may not show yet
        raster = at(DPI, MAX_PIXELS)
        letters = _letters(raster)
    slant = _slant(letters)
    if slant is None:
        return raster, 0.0
    across = letters[:, 3] if abs(slant) < 45 else letters[:, 2]
    # The taller letters are capitals and ascenders. Much taller marks are no letters.
    em = min(float(np.percentile(across, 86)), 1.5 * float(np.median(across))) / 0.7
    if len(letters) < MANY_LETTERS:
        em = min(em, 1.2 * raster.em)
    if em < SMALL_EM and raster.gray.size < 0.8 * MAX_PIXELS:
        larger = at(raster.dpi * min(GOOD_EM / em, math.inf if whole_page else MAX_PICTURE_ZOOM), MAX_PIXELS)
        raster, em = larger, em * larger.dpi / raster.dpi
    return replace(raster, em=min(em, 2 * GOOD_EM)), slant


def flatten(gray: Gray, em: float) -> Gray:
    """The image with its ground made white, be that shade, shadow or yellowed paper."""
    side = round(em) | 1
    ground = cv2.morphologyEx(gray, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    return np.asarray(cv2.divide(gray, ground, scale=255))


def deepened(flat: Gray, em: float) -> Gray:
    """An image with a white ground, in which pale marks that are far from dark ones are made dark enough to be ink."""
    darkness = ~flat
    peak = cv2.dilate(darkness, np.ones((round(0.7 * em) | 1, round(em) | 1), np.uint8))
    peaks = np.arange(256)
    limits = np.where(peaks < PALEST, DEEP, peaks.clip(DEEP / MOST_GAIN, DEEP)).astype(np.uint8)
    return ~np.asarray(cv2.divide(darkness, cv2.LUT(peak, limits), scale=DEEP), np.uint8)


def _drawn(draw: Draw, box: Box, dpi: float, source_dpi: float | None) -> Raster:
    # A scan is drawn on its own grid if that is near or below what is wanted: MuPDF then only decodes it.
    drawn_dpi = source_dpi if source_dpi and dpi / 4 < source_dpi < 1.2 * dpi else dpi
    scale = Transform(drawn_dpi / 72, 0, 0, drawn_dpi / 72)
    area = Box(*(round(value) for value in scale.box(box)))
    gray = draw(scale, Box(area.x0, area.y0, max(area.x1, area.x0 + 1), max(area.y1, area.y0 + 1)))
    zoom = dpi / drawn_dpi if drawn_dpi < 0.85 * dpi else 1.0
    if zoom > 1:
        gray = np.asarray(cv2.resize(gray, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC))
    dpi, unit = drawn_dpi * zoom, 72 / drawn_dpi
    to_frame = Transform(unit / zoom, 0, 0, unit / zoom, area.x0 * unit, area.y0 * unit)
    return Raster(gray, dpi, to_frame, GOOD_EM, steps=("upscale",) * (zoom > 1))


def _cleaned(raster: Raster) -> Raster:
    """Removes specks or grain, and restores faded print, each only where a sample of the rows shows it."""
    gray, steps = raster.gray, raster.steps
    if min(gray.shape) < 24:
        return raster
    rows = [gray[offset : offset + len(gray) - 2 : 8].astype(np.int16) for offset in range(3)]
    here, left, right = rows[1][:, 1:-1], rows[1][:, :-2], rows[1][:, 2:]
    darkest_neighbour = np.minimum(np.minimum(left, right), np.minimum(rows[0], rows[2])[:, 1:-1])
    if np.mean(darkest_neighbour - here > 100) > SPECKS:
        gray, steps = np.asarray(cv2.medianBlur(gray, 3)), (*steps, "despeckle")
    elif np.mean(np.abs(here - right) > GRAIN) > 0.4:
        gray, steps = np.asarray(cv2.GaussianBlur(gray, (5, 5), 0.8)), (*steps, "denoise")
    darkest, paper = int(gray[::2, ::2].min()), float(np.median(gray[::16, ::16]))
    if 100 < darkest < paper - 40:  # faded print
        gain = 255 / (255 - darkest)
        gray, steps = np.asarray(cv2.convertScaleAbs(gray, alpha=gain, beta=-darkest * gain)), (*steps, "contrast")
    return replace(raster, gray=gray, steps=steps)


def _evenly_lit(raster: Raster) -> Raster:
    """Takes away light that falls off smoothly over the page, as it does under a camera."""
    height, width = raster.gray.shape
    if min(height, width) < 128:
        return raster
    paper = cv2.resize(
        cv2.dilate(raster.gray[::8, ::8], np.ones((7, 7), np.uint8)), (16, 16), interpolation=cv2.INTER_AREA
    )
    y, x = np.mgrid[-1:1:16j, -1:1:16j].reshape(2, -1)
    terms = np.stack([x**i * y**j for i in range(4) for j in range(4 - i)], axis=1)
    light = (terms @ np.linalg.lstsq(terms, paper.ravel().astype(np.float64))[0]).reshape(16, 16)
    if np.ptp(light) < UNEVEN or light.min() < 60 or np.std(light - paper) > 0.06 * np.ptp(light):
        return raster
    light = cv2.resize(light.clip(1, 255).astype(np.uint8), (width, height), interpolation=cv2.INTER_LINEAR)
    return replace(
        raster, gray=np.asarray(cv2.divide(raster.gray, light, scale=255)), steps=(*raster.steps, "even light")
    )


def _without_margins(raster: Raster) -> Raster:
    """Cuts off bare paper, on which every later step would spend time. A page that is mostly a picture keeps it."""
    if min(raster.gray.shape) < 128:
        return raster
    small = shrunk(raster.gray, 4)
    [paper] = quantiles(small[::4, ::4], 0.8)
    marked = cv2.absdiff(small, np.full_like(small, paper)) > BARE
    x, y, width, height = cv2.boundingRect(marked.view(np.uint8))
    if np.count_nonzero(marked) >= 0.6 * width * height or max(width, height) < max(small.shape) / 2:
        return raster
    rows, columns = window_of(Box(4 * x, 4 * y, 4 * (x + width), 4 * (y + height)).padded(2 * GOOD_EM))
    to_frame = Transform(e=columns.start, f=rows.start).then(raster.to_frame)
    return replace(raster, gray=np.ascontiguousarray(raster.gray[rows, columns]), to_frame=to_frame)


def _letters(raster: Raster) -> NDArray[np.float32]:
    """The centre, width and height of each mark that could be a letter. Half the resolution shows enough."""
    if min(raster.gray.shape) < 8:
        return np.zeros((0, 4), np.float32)
    _, corners, areas = find_components(flatten(shrunk(raster.gray, 2), raster.em / 2) < INK - 20)
    (x, y, right, bottom), area = 2 * corners[1:].T.astype(np.float32), 2 * areas[1:]
    width, height = right - x, bottom - y
    letter = (
        (np.minimum(width, height) >= 6) & (np.minimum(width, height) < 4 * raster.em) & (area > 0.06 * width * height)
    )
    return np.asarray(np.stack([x + width / 2, y + height / 2, width, height], axis=1)[letter], np.float32)


def _slant(letters: NDArray[np.float32]) -> float | None:
    """The turn, from -90 to 90 degrees, under which letters gather best into rows. None if they form no rows."""
    if len(letters) < MIN_LETTERS:
        return None
    band = float(np.median(letters[:, 2:].min(axis=1))) / 2
    centres = letters[:, :2] / band
    # The rough angle is taken patch by patch, or the lines of two columns would be made to meet.
    few = centres[:: len(centres) // 1500 + 1]
    patches = np.unique(few // PATCH @ (1, 10_000), return_inverse=True)[1]
    coarse = np.arange(-90.0, 90.0)
    scores = _profile_sharpness(few % PATCH, patches, coarse)
    if scores.max() < MIN_ALIGNMENT * np.median(scores):
        return None
    slant = float(coarse[scores.argmax()])
    many = centres[:: len(centres) // 4000 + 1]
    columns = (many[:, 0 if abs(slant) < 45 else 1] // PATCH).astype(np.intp)
    for reach, groups in ((1.5, columns), (0.25, np.zeros_like(columns))):
        near = slant + np.linspace(-reach, reach, 21)
        scores = _profile_sharpness(many, groups, near)
        slant = float(np.average(near, weights=np.maximum(scores - 0.85 * scores.max(), 1e-9)))
    quarter = 90 * round(slant / 90)
    length = float(np.ptp(letters[:, 1 if quarter else 0]))
    measurable = math.degrees(0.5 * band / length)  # Short rows cannot show a small skew.
    negligible = abs(slant - quarter) < max(MIN_SKEW, measurable)
    return quarter if negligible else round(slant, 2)


def _profile_sharpness(
    points: NDArray[np.float32], patches: NDArray[np.intp], degrees: NDArray[np.float64]
) -> NDArray[np.float64]:
    """For each turn, how sharp the projection profile of each patch's points is, in bands one unit high."""
    radians = np.radians(degrees)
    levels = np.stack([np.sin(radians), np.cos(radians)], axis=1).astype(np.float32) @ points.T
    levels -= levels.min(axis=1, keepdims=True)
    bands = int(levels.max()) + 5
    width = bands * (int(patches.max()) + 1)
    slots = levels.astype(np.intp) + 2 + bands * patches + width * np.arange(len(degrees))[:, None]
    counts = np.bincount(slots.ravel(), minlength=width * len(degrees)).astype(np.int32).reshape(-1, width)
    pairs = counts[:, 1:] + counts[:, :-1]  # two bands at a time, so that a row on a boundary counts in full
    return np.asarray(np.square(pairs[:, 2:] - pairs[:, :-2]).sum(axis=1), np.float64)
