"""Draws part of a page as it lies in its reading frame: upright, level and without perspective."""

import numpy as np

from pagegate.processors.source import Pixels, SourcePage
from pagegate.schemas.geometry import Box, Homography, Transform
from pagegate.schemas.page import PageContent


def render_frame(
    page: PageContent, source: SourcePage, to_pixels: Transform, area: Box, *, text: bool = True, color: bool = False
) -> Pixels:
    """The pixels in `area`, once `to_pixels` has mapped the reading frame to pixels."""
    from_display = page.to_display.inverse().then(to_pixels)
    if not page.perspective:
        return source.render(from_display, area, text=text, color=color)
    import cv2

    left, top, right, bottom = (round(value) for value in area)
    steps = Homography.of(from_display.inverse()), page.perspective, Homography.of(from_display)
    warp = steps[0].then(steps[1]).then(steps[2])
    seen = Box(*(round(value) for value in warp.box(area).padded(2)))
    warp = Homography.of(Transform(e=left, f=top)).then(warp).then(Homography.of(Transform(e=-seen.x0, f=-seen.y0)))
    photograph = source.render(from_display, seen, text=text, color=color)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    flat = cv2.warpPerspective(photograph, np.reshape(warp, (3, 3)), (right - left, bottom - top), flags=flags)
    return np.asarray(flat, np.uint8)
