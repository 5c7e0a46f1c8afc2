"""What the recognizers and the detector ask of an inference runtime."""

from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

import cv2
import numpy as np
from numpy.typing import NDArray

from pagegate.connectors.models import PaddleModel
from pagegate.processors.ocr.engine import Gray

Floats = NDArray[np.float32]
Shape = tuple[int, int]
Network = Callable[[Floats], Floats]
"""From a batch of one image, channels first, to the model's output for it, which holds until the next call.

An image with one channel is grey.
"""

FRAME = 8
"""Pixels of a line for each step of a recognizer's output."""
REMEMBERED = 32
"""Inputs whose outputs are kept, so that a logo that is on every page is read once."""
ALIKE = ["µμ", "°º˚℃", "'’‘′`´", '"“”″', "-–—−‐", "•·●", "*∗⁎", "~∼"]
"""Classes that look the same. Doubt between them is no doubt about the text."""
_LEVELS = np.arange(256, dtype=np.float32) / np.float32(127.5) - np.float32(1)


class Runtime(Protocol):
    def load(self, model: PaddleModel, shape: Shape) -> Network:
        """The model as published, for images of one height and width."""


@runtime_checkable
class LeanRuntime(Runtime, Protocol):
    def load_8bit(self, model: PaddleModel, shape: Shape) -> Network:
        """A recognizer for grey images whose convolutions are made 8-bit."""

    def load_lean(self, model: PaddleModel, classes: Sequence[int], shape: Shape) -> Network:
        """A recognizer remade for speed, for lower lines and only some classes."""


def line_input(image: Gray) -> Floats:
    return np.asarray(cv2.LUT(image, _LEVELS), np.float32)[None, None]
