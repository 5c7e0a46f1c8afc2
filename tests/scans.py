"""What scanners, faxes and cameras do to a page. Each takes and gives grey pixels, and `saved` makes a file of them."""

import io

import cv2
import numpy as np
from PIL import Image


def pixels(sheet, dpi=200):
    return cv2.imdecode(np.frombuffer(sheet.png(dpi), np.uint8), cv2.IMREAD_GRAYSCALE)


def saved(*pages, kind="PNG", dpi=(200, 200), **options):
    first, *rest = (Image.fromarray(page) for page in pages)
    file = io.BytesIO()
    first.save(file, kind, dpi=dpi, **({"save_all": True, "append_images": rest} if rest else {}), **options)
    return file.getvalue()


def turned(image, degrees):
    """Counter-clockwise, on a canvas that holds all of it."""
    return np.asarray(Image.fromarray(image).rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255))


def grainy(image, sigma=18):
    noise = np.random.default_rng(1).normal(0, sigma, image.shape)
    return (30 + 0.75 * cv2.GaussianBlur(image, (0, 0), 0.7) + noise).clip(0, 255).astype(np.uint8)


def speckled(image, share=0.01):
    return np.where(np.random.default_rng(2).random(image.shape) < share, 255 - image, image)


def faded(image):
    return (170 + image * 0.3).astype(np.uint8)


def shadowed(image):
    """Lit from one side, as under a phone."""
    return (image * np.linspace(0.95, 0.45, image.shape[1])).astype(np.uint8)


def bordered(image):
    """With the black that a scanner sees beside the paper."""
    return np.pad(image, ((40, 0), (0, 70)), constant_values=10)


def faxed(image):
    """From 200 dpi to a fax's standard mode, 204 by 98 dpi, in black and white."""
    return cv2.resize(image, None, fx=1.02, fy=0.49, interpolation=cv2.INTER_AREA) > 160


def photograph(height=500, width=700):
    """Something like a landscape: soft shapes with sharp edges among them."""
    chance = np.random.default_rng(3)
    layers = [cv2.resize(chance.random((n, n)), (width, height), interpolation=cv2.INTER_CUBIC) for n in (4, 12, 60)]
    return (40 + 110 * layers[0] + 50 * (layers[1] > 0.5) + 40 * layers[2]).clip(0, 255).astype(np.uint8)


def at_an_angle(image, corners):
    """Photographed on a dark table. `corners` are the sheet's, clockwise, in shares of the picture's sides."""
    height, width = image.shape
    own = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    matrix = cv2.getPerspectiveTransform(own, np.float32(corners) * np.float32([width, height]) * 1.3)
    return cv2.warpPerspective(image, matrix, (round(1.3 * width), round(1.3 * height)), borderValue=60)
