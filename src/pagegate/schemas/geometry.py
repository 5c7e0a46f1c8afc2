"""Boxes and affine transforms. Units are points; the origin is top left and y grows downwards."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

_new = tuple.__new__


class Box(NamedTuple):
    """Its methods run thousands of times a page. They avoid `min`, `max` and `Box(...)`, which are slow in CPython."""

    x0: float
    y0: float
    x1: float
    y1: float

    @staticmethod
    def around(boxes: Iterable["Box"]) -> "Box":
        """The smallest box that holds all of one or more boxes."""
        (x0, y0, x1, y1), *rest = boxes
        for left, top, right, bottom in rest:
            x0, y0 = left if left < x0 else x0, top if top < y0 else y0
            x1, y1 = right if right > x1 else x1, bottom if bottom > y1 else y1
        return _new(Box, (x0, y0, x1, y1))

    @staticmethod
    def of_region(region: Sequence[float], page_width: float = 1.0, page_height: float = 1.0) -> "Box":
        """From x, y, width and height, the form of a normalized box. With the page's size, it is in points."""
        x, y, width, height = region
        return Box(x * page_width, y * page_height, (x + width) * page_width, (y + height) * page_height)

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        x0, y0, x1, y1 = self
        return (x1 - x0) * (y1 - y0) if x1 > x0 and y1 > y0 else 0.0

    @property
    def cx(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def cy(self) -> float:
        return (self.y0 + self.y1) / 2

    def x_overlap(self, other: "Box") -> float:
        """Shared width; where negative, the size of the gap."""
        return (other.x1 if other.x1 < self.x1 else self.x1) - (other.x0 if other.x0 > self.x0 else self.x0)

    def y_overlap(self, other: "Box") -> float:
        """Shared height; where negative, the size of the gap."""
        return (other.y1 if other.y1 < self.y1 else self.y1) - (other.y0 if other.y0 > self.y0 else self.y0)

    def touches(self, other: "Box", slack: float = 0.0) -> bool:
        return (
            self.x0 - slack <= other.x1
            and other.x0 <= self.x1 + slack
            and self.y0 - slack <= other.y1
            and other.y0 <= self.y1 + slack
        )

    def holds_centre(self, other: "Box") -> bool:
        return self.x0 <= (other.x0 + other.x1) / 2 <= self.x1 and self.y0 <= (other.y0 + other.y1) / 2 <= self.y1

    def clipped(self, other: "Box") -> "Box":
        """The common part, whose area is 0 if there is none."""
        (x0, y0, x1, y1), (a, b, c, d) = self, other
        return _new(Box, (a if a > x0 else x0, b if b > y0 else y0, c if c < x1 else x1, d if d < y1 else y1))

    def share_in(self, other: "Box") -> float:
        """How much of this box's area lies in the other, from 0 to 1."""
        area = self.area
        return self.clipped(other).area / area if area else float(other.holds_centre(self))

    def iou(self, other: "Box") -> float:
        common = self.clipped(other).area
        return common / (self.area + other.area - common) if common else 0.0

    def rounded(self) -> "Box":
        """To a hundredth. `round(x, 2)` goes by way of decimal text, and takes four times as long."""
        x0, y0, x1, y1 = self
        return _new(Box, (round(100 * x0) / 100, round(100 * y0) / 100, round(100 * x1) / 100, round(100 * y1) / 100))

    def padded(self, dx: float, dy: float | None = None) -> "Box":
        dy = dx if dy is None else dy
        return _new(Box, (self.x0 - dx, self.y0 - dy, self.x1 + dx, self.y1 + dy))


class Transform(NamedTuple):
    """Maps (x, y) to (ax + cy + e, bx + dy + f), as a PDF matrix does."""

    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 1.0
    e: float = 0.0
    f: float = 0.0

    @staticmethod
    def turn(degrees: int, width: float, height: float) -> "Transform":
        """Turns a page of this size clockwise by a multiple of 90 degrees, keeping its corner at the origin."""
        return {
            0: Transform(),
            90: Transform(0.0, 1.0, -1.0, 0.0, height, 0.0),
            180: Transform(-1.0, 0.0, 0.0, -1.0, width, height),
            270: Transform(0.0, -1.0, 1.0, 0.0, 0.0, width),
        }[degrees % 360]

    def box(self, box: Box) -> Box:
        """The upright box around the image of a box."""
        a, b, c, d, e, f = self
        x0, y0, x1, y1 = box
        ax0, ax1, cy0, cy1, bx0, bx1, dy0, dy1 = a * x0, a * x1, c * y0, c * y1, b * x0, b * x1, d * y0, d * y1
        ax0, ax1 = (ax1, ax0) if ax1 < ax0 else (ax0, ax1)
        cy0, cy1 = (cy1, cy0) if cy1 < cy0 else (cy0, cy1)
        bx0, bx1 = (bx1, bx0) if bx1 < bx0 else (bx0, bx1)
        dy0, dy1 = (dy1, dy0) if dy1 < dy0 else (dy0, dy1)
        return _new(Box, (ax0 + cy0 + e, bx0 + dy0 + f, ax1 + cy1 + e, bx1 + dy1 + f))

    def then(self, other: "Transform") -> "Transform":
        a, b, c, d, e, f = self
        g, h, i, j, k, m = other
        return Transform(
            a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m
        )

    def inverse(self) -> "Transform":
        a, b, c, d, e, f = self
        det = a * d - b * c
        return Transform(d / det, -b / det, -c / det, a / det, (c * f - d * e) / det, (b * e - a * f) / det)


IDENTITY = Transform()


class Homography(NamedTuple):
    """A perspective map, as the rows of its matrix: (x, y) goes to (ax + by + c, dx + ey + f) / (gx + hy + i)."""

    a: float
    b: float
    c: float
    d: float
    e: float
    f: float
    g: float = 0.0
    h: float = 0.0
    i: float = 1.0

    @staticmethod
    def of(transform: Transform) -> "Homography":
        return Homography(*transform[::2], *transform[1::2])

    def box(self, box: Box) -> Box:
        """The upright box around the image of a box."""
        a, b, c, d, e, f, g, h, i = self
        corners = [(x, y, g * x + h * y + i) for x in (box.x0, box.x1) for y in (box.y0, box.y1)]
        xs, ys = [(a * x + b * y + c) / w for x, y, w in corners], [(d * x + e * y + f) / w for x, y, w in corners]
        return Box(min(xs), min(ys), max(xs), max(ys))

    def then(self, other: "Homography") -> "Homography":
        return Homography(*(sum(other[r + k] * self[3 * k + c] for k in range(3)) for r in (0, 3, 6) for c in range(3)))

    def inverse(self) -> "Homography":
        """The adjugate, since a homography's scale does not matter."""
        a, b, c, d, e, f, g, h, i = self
        rows = e * i - f * h, c * h - b * i, b * f - c * e, f * g - d * i, a * i - c * g, c * d - a * f
        return Homography(*rows, d * h - e * g, b * g - a * h, a * e - b * d)
