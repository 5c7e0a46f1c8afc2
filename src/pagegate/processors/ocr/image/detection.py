"""Cuts lines of text out of artwork, where a detector network finds them."""

from dataclasses import replace

import numpy as np

from pagegate.processors.ocr.engine import Detector, Gray
from pagegate.processors.ocr.image.lines import MIN_CONTRAST, Strip, tight_strip
from pagegate.processors.ocr.image.pixels import above, cover, find_components, grown, quantiles, window_of
from pagegate.processors.ocr.image.raster import DPI, GOOD_EM, Raster
from pagegate.schemas.geometry import Box

LONG_LETTERING = 8
"""Lettering that is this many times as long as it is high is a line by itself."""


def detect(raster: Raster, places: list[Box], known: list[Box], detector: Detector) -> list[Strip]:
    """The lines that a detector finds around the places, besides those known. It sees only those rows and columns."""
    gray, em = raster.gray, raster.em
    wanted = np.zeros(len(gray), bool), np.zeros(gray.shape[1], bool)
    for box in places:
        for axis, span in zip(
            wanted, window_of(box.padded(5 * max(em, box.height), max(0.7 * em, 0.5 * box.height))), strict=True
        ):
            axis[span] = True
    rows, columns = map(np.flatnonzero, wanted)
    lines = []
    for box in detector.detect(gray[rows][:, columns], DPI * em / GOOD_EM):
        ys, xs = (axis[span] for axis, span in zip((rows, columns), window_of(box), strict=True))
        # A line that reaches the edge of what the detector saw may go on beyond it.
        if ys.size and xs.size and np.ptp(ys) < ys.size and wanted[1][max(0, xs[0] - 1) : xs[-1] + 2].all():
            lines.append(Box(int(xs[0]), int(ys[0]), int(xs[-1]) + 1, int(ys[-1]) + 1))
    # The detector breaks up lines that are set tight, where the lettering itself may be whole.
    long = [box for box in places if box.width > LONG_LETTERING * box.height]
    lines += [box.padded(0.2 * box.height) for box in long if all(box.share_in(line) < 0.8 for line in lines)]
    new = (line for line in lines if cover(line.padded(-0.2 * min(line.width, line.height)), known) < 0.8)
    return [strip for line in new if _may_be_words(line, em) and (strip := _cut_out(gray, line, em))]


def _may_be_words(box: Box, em: float) -> bool:
    thickness, length = sorted((box.width, box.height))
    return length > (1.2 if thickness < 4 * em else 1.6) * thickness


def _cut_out(gray: Gray, box: Box, em: float) -> Strip | None:
    """The line in a detector's box, whichever way it runs and whether it is lighter or darker than its ground."""
    x0, y0, x1, y1 = (max(0, round(value)) for value in box)
    image = gray[y0:y1, x0:x1]
    if min(image.shape) < 6:
        return None
    low, ground, high = quantiles(image, 0.02, 0.5, 0.98)
    [rim] = quantiles(np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]]), 0.5)
    if max(ground - low, high - ground) < MIN_CONTRAST:
        return None
    # The rim is the ground unless the box overshoots a narrow band; then both light and dark lie far from the middle.
    ground = (
        rim if min(ground - low, high - ground) > 0.3 * (high - low) and min(rim - low, high - rim) < 20 else ground
    )
    image = above(image, ground) if high - ground > ground - low else above(255 - image, 255 - ground)
    strip = tight_strip(_without_neighbours(255 - image), x0, y0, em)
    if strip is None:
        return None
    strip.detected = strip.pictured = True
    if strip.box.height > 2 * strip.box.width and strip.box.height > 40:
        return replace(strip, image=np.rot90(strip.image, -1).copy(), angle=270)
    return strip


def _without_neighbours(image: Gray) -> Gray:
    """Clears marks that come in over the edge and stay out of the middle: other lines, borders, the next band."""
    turned = image.shape[0] > 2 * image.shape[1]
    view = image.T if turned else image
    labels, boxes, _ = find_components(np.ascontiguousarray(view < (255 + int(view.min())) // 2))
    height, width = view.shape
    left, top, right, bottom = boxes.T
    over, under = (top == 0) & (bottom < 0.4 * height), (bottom == height) & (top > 0.6 * height)
    border = (bottom - top == height) & ((left == 0) | (right == width))
    foreign = over | under | border
    foreign[0] = False
    view[grown(foreign[labels])] = 255
    return image
