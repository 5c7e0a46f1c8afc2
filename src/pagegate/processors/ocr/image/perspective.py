"""Finds the sheet of paper in a photograph that was taken at an angle."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pagegate.processors.ocr.engine import Gray
from pagegate.processors.ocr.image.lettering import find_lettering
from pagegate.processors.ocr.image.raster import Draw, Raster
from pagegate.schemas.geometry import Box, Homography, Transform

Corners = NDArray[np.float32]
"""Four points, clockwise from the top left."""

SIDE = 400
"""The sheet's outline is looked for in a picture of about this many pixels."""
DARKER = 30
"""How much darker than the paper the table under it is."""
LEAST_SHARE = 0.3
"""Of the photograph, that the sheet covers."""
CONVERGENCE = 1.0
"""Degrees between two opposite edges. With less, the sheet is only turned, and deskewing does."""
PRINT_OUTSIDE = 0.05
"""With more than this share of the lettering beside the outline, that is a light panel on a dark page, and no sheet."""
INSET = 0.008
"""This share of each side is left blank, so that no sliver of the table reads as a rule."""


def find_perspective(raster: Raster) -> tuple[Homography, Box] | None:
    """The map from a flat sheet to the frame that was photographed, and the box of the sheet before the map."""
    if (corners := _outline(raster)) is None:
        return None
    a, b, c, d, e, f = raster.to_frame
    corners = np.asarray(corners @ [[a, b], [c, d]] + (e, f), np.float32)
    top, right, bottom, left = np.linalg.norm(np.roll(corners, -1, axis=0) - corners, axis=1).tolist()
    frame = raster.to_frame.box(Box(0, 0, *raster.gray.shape[::-1]))
    width, height = (top + bottom) / 2, (left + right) / 2
    scale = min(1, frame.width / width, frame.height / height) / 2
    sheet = Box(frame.cx, frame.cy, frame.cx, frame.cy).padded(scale * width, scale * height)
    flat = np.array(
        [[sheet.x0, sheet.y0], [sheet.x1, sheet.y0], [sheet.x1, sheet.y1], [sheet.x0, sheet.y1]], np.float32
    )
    return Homography(*cv2.getPerspectiveTransform(flat, corners).ravel().tolist()), sheet


def paper_only(draw: Draw, sheet: Box) -> Draw:
    """`draw`, with the sheet evenly white, and white in place of what lies around it."""

    def draw_paper(to_pixels: Transform, area: Box) -> Gray:
        flat = draw(to_pixels, area)
        paper = to_pixels.box(sheet.padded(-INSET * sheet.width, -INSET * sheet.height))
        x0, y0, x1, y1 = (max(0, round(value - origin)) for value, origin in zip(paper, area[:2] * 2, strict=True))
        margins = (y0, max(0, len(flat) - y1)), (x0, max(0, flat.shape[1] - x1))
        return np.pad(_whitened(flat[y0:y1, x0:x1]), margins, constant_values=255)

    return draw_paper


def _whitened(paper: Gray) -> Gray:
    """Divides out the light. A photograph has shadows, which would pass for shaded boxes."""
    small = cv2.resize(cv2.dilate(paper, np.ones((3, 3), np.uint8)), (96, 96), interpolation=cv2.INTER_AREA)
    padded = cv2.copyMakeBorder(small, 8, 8, 8, 8, cv2.BORDER_REPLICATE)
    light = cv2.blur(cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((15, 15), np.uint8)), (3, 3))[8:-8, 8:-8]
    return np.asarray(cv2.divide(paper, cv2.resize(light, paper.shape[::-1]), scale=260))


def _outline(raster: Raster) -> Corners | None:
    """The corners of a light quadrilateral on a darker ground, in pixels, if its edges converge."""
    step = max(1, max(raster.gray.shape) // SIDE)
    small = np.ascontiguousarray(raster.gray[::step, ::step])
    rim = np.concatenate([small[0], small[-1], small[:, 0], small[:, -1]])
    height, width = small.shape
    if (
        min(height, width) < SIDE / 4
        or np.median(rim) > np.median(small[height // 4 :, width // 4 :: 2][: height // 2]) - DARKER
    ):
        return None
    _, light = cv2.threshold(cv2.medianBlur(small, 7), 0, 1, cv2.THRESH_OTSU)
    contour = max(cv2.findContours(light, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=cv2.contourArea)
    rough = cv2.approxPolyDP(hull := cv2.convexHull(contour), 0.02 * cv2.arcLength(hull, True), True)[:, 0]
    area = cv2.contourArea(contour)
    if len(rough) != 4 or area < LEAST_SHARE * small.size or abs(cv2.contourArea(rough) / area - 1) > 0.05:
        return None
    corners = _refined(np.roll(rough, -int(rough.sum(axis=1).argmin()), axis=0), contour[:, 0]) * step
    sides = np.roll(corners, -1, axis=0) - corners
    angles = np.degrees(np.arctan2(sides[:, 1], sides[:, 0]))
    if np.abs((angles[:2] - angles[2:]) % 360 - 180).max() < CONVERGENCE:
        return None
    inside = [
        cv2.pointPolygonTest(corners, (box.cx, box.cy), False) > 0 for box in find_lettering(raster.gray, raster.em)
    ]
    return corners if inside and inside.count(False) <= PRINT_OUTSIDE * len(inside) else None


def _refined(rough: NDArray[Any], contour: NDArray[Any]) -> Corners:
    """Where lines that are fitted to the four edges cross. The outline's own corners are rounded."""
    lines = []
    for start, end in zip(rough, np.roll(rough, -1, axis=0), strict=True):
        along = (end - start) / (length := np.linalg.norm(end - start))
        at, off = (contour - start) @ along, (contour - start) @ (-along[1], along[0])
        edge = contour[(np.abs(off) < 0.03 * length + 2) & (at > 0.1 * length) & (at < 0.9 * length)]
        dx, dy, x, y = cv2.fitLine(
            np.vstack([edge, start, end]).astype(np.float32), cv2.DIST_HUBER, 0, 0.01, 0.01
        ).ravel()
        lines.append(np.cross(np.array([x, y, 1]), np.array([x + dx, y + dy, 1])))
    crossings = np.cross(np.roll(lines, 1, axis=0), lines)
    return np.asarray(crossings[:, :2] / crossings[:, 2:], np.float32)
