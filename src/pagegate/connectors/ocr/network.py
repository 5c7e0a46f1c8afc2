"""What PP-OCR's code asks of an inference runtime."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pagegate.connectors.models import PaddleModel
from pagegate.processors.ocr.engine import Gray

Floats = NDArray[np.float32]
Shape = tuple[int, int]
Network = Callable[[Floats], Floats]
"""From a batch of one image, channels first, to the model's output for it."""


class Runtime(Protocol):
    def load(self, model: PaddleModel, shape: Shape) -> Network:
        """The model as published, for images of one height and width."""

    def load_lean(self, model: PaddleModel, shape: Shape, classes: Sequence[int]) -> Network | None:
        """A recognizer remade for speed, for lower lines and only some classes. None if this runtime cannot."""


def line_input(image: Gray) -> Floats:
    return np.repeat(image[None, None].astype(np.float32) / np.float32(127.5) - np.float32(1), 3, axis=1)
