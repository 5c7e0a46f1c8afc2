"""PP-OCR's models on ONNX Runtime: on a GPU, or on a CPU that OpenVINO does not serve."""

import numpy as np
import onnxruntime

from pagegate.connectors.models import PaddleModel
from pagegate.connectors.ocr.network import Network, Shape
from pagegate.schemas.base import PagegateError

_CUDA = "CUDAExecutionProvider"


class OnnxRuntime:
    def __init__(self, *, cuda: bool) -> None:
        # Left to itself, ONNX Runtime would fall back to the CPU and the operator would pay for an idle GPU.
        if cuda and _CUDA not in onnxruntime.get_available_providers():
            raise PagegateError("PAGEGATE_OCR_RUNTIME=cuda needs the onnxruntime-gpu package in place of onnxruntime.")
        self._provider = _CUDA if cuda else "CPUExecutionProvider"

    def load(self, model: PaddleModel, shape: Shape) -> Network:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        session = onnxruntime.InferenceSession(model.weights, options, providers=[self._provider])
        if self._provider not in session.get_providers():
            raise PagegateError("ONNX Runtime could not start CUDA. Check the driver, CUDA and cuDNN.")
        name = session.get_inputs()[0].name
        return lambda batch: session.run(None, {name: np.broadcast_to(batch, (1, 3, *shape)).copy()})[0][0]
