"""PP-OCR's models on OpenVINO, on one thread, each compiled once for one input shape."""

import platform
import random
import string
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from pagegate.connectors.models import PaddleModel
from pagegate.connectors.ocr.cache import cached
from pagegate.connectors.ocr.network import Floats, Network, Shape, line_input
from pagegate.schemas.base import PagegateError

# OpenVINO's converter reports to Intel as it is imported. OpenVINO loads without it, and nothing here converts.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

RECIPE = 6
"""Part of the compile cache's key: raise it with any change to how a graph is remade."""
WEIGHT_STEPS = 63
"""Seven bits. With eight, CPUs without VNNI overflow their 16-bit sums and read differently."""
SAMPLE_PIXELS = 6144
"""The length of all sample lines together."""
RANGE_MARGIN = 1.1
"""Real lines excite a little more than the sample lines do."""
# Without "snippets", OpenVINO's own fused kernels, these networks run as fast and load in two thirds of the time.
_ONE_THREAD = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "SNIPPETS_MODE": "DISABLE"}
_EXACT = {**_ONE_THREAD, "INFERENCE_PRECISION_HINT": "f32"}


class OpenVino:
    def __init__(self) -> None:
        self._core = ov.Core()
        self._blobs: list[Any] = []
        """The compiled networks read their weights from these for as long as they live."""

    def load(self, model: PaddleModel, shape: Shape) -> Network:
        def graph() -> Any:
            published = self._read(model)
            published.reshape([1, 3, *shape])
            return published

        return self._compiled(f"{model.sha256} {shape}", graph, _ONE_THREAD)

    def load_8bit(self, model: PaddleModel, shape: Shape) -> Network:
        def graph() -> Any:
            from openvino._offline_transformations import apply_moc_transformations

            lean = self._read(model)
            lean.reshape([1, 1, *shape])
            apply_moc_transformations(lean, False)
            _quantize(lean, _nodes(lean, "Convolution"), self._core, list(_sample_lines(shape)))
            return lean

        return self._compiled(f"{model.sha256} {shape} 8-bit", graph, _EXACT)

    def load_lean(self, model: PaddleModel, classes: Sequence[int], shape: Shape) -> Network:
        def graph() -> Any:
            from openvino._offline_transformations import apply_moc_transformations

            lean = _with_classes(self._read(model), classes)
            _set_shape(lean, shape)
            apply_moc_transformations(lean, False)  # folds constants, so that each convolution has plain weights
            _take_grey(lean, shape)
            _spell_out_gates(lean)
            backbone = [node for node in _nodes(lean, "Convolution") if node.get_input_shape(0)[2] > 1]
            _quantize(lean, backbone[1:], self._core, list(_sample_lines(shape)))
            return lean

        return self._compiled(f"{model.sha256} {shape} lean {hash(tuple(classes))}", graph, _EXACT)

    def _read(self, model: PaddleModel) -> Any:
        try:
            return self._core.read_model(model.weights)
        except RuntimeError:
            raise PagegateError(f"{model.weights} is damaged. Delete it and run: pagegate models pull") from None

    def _compiled(self, key: str, graph: Callable[[], Any], config: Mapping[str, object]) -> Network:
        def compile_graph() -> bytes:
            return bytes(self._core.compile_model(graph(), "CPU", config).export_model().getvalue())

        cpu = [self._core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
        blob = cached(f"{key} {RECIPE} {ov.__version__} {platform.machine()} {cpu}", compile_graph)
        self._blobs.append(shared := ov.Tensor(np.frombuffer(blob, np.uint8), shared_memory=True))
        request = self._core.import_model(shared, "CPU", config).create_infer_request()
        pixels = request.get_input_tensor().data

        def run(batch: Floats) -> Floats:
            pixels[:] = batch
            outputs: Floats = request.infer(share_outputs=True)[0]
            return outputs.reshape(outputs.shape[1:])

        return run


def _nodes(graph: Any, kind: str) -> list[Any]:
    return [node for node in graph.get_ordered_ops() if node.get_type_name() == kind]


def _constant(node: Any, port: int) -> Floats:
    return np.array(node.input_value(port).get_node().get_data(), np.float32)


def _with_classes(graph: Any, classes: Sequence[int]) -> Any:
    """The recognizer with its last layer cut down to these classes."""
    product = _nodes(graph, "MatMul")[-1]
    bias = next(iter(product.output(0).get_target_inputs())).get_node()
    weights = ops.constant(np.ascontiguousarray(_constant(product, 1)[:, classes]))
    scores = ops.add(ops.matmul(product.input_value(0), weights, False, False), _constant(bias, 1).ravel()[classes])
    return ov.Model([ops.softmax(scores, -1)], graph.get_parameters())


def _set_shape(graph: Any, shape: Shape) -> None:
    """Only one layer fixes the line's height: the pool over the rows that remain, one for every 16 pixels."""
    (pool,) = _nodes(graph, "AvgPool")
    kernel = [shape[0] // 16, 2]
    pool.output(0).replace(ops.avg_pool(pool.input_value(0), kernel, [0, 0], [0, 0], kernel, True).output(0))
    graph.reshape([1, 3, *shape])


def _take_grey(graph: Any, shape: Shape) -> None:
    """Three equal channels are one, with the sum of their weights."""
    first = _nodes(graph, "Convolution")[0]
    first.input(1).replace_source_output(ops.constant(_constant(first, 1).sum(axis=1, keepdims=True)).output(0))
    graph.get_parameters()[0].set_partial_shape(ov.PartialShape([1, 1, *shape]))
    graph.validate_nodes_and_infer_types()


def _spell_out_gates(graph: Any) -> None:
    """OpenVINO's own hard sigmoid takes one memory layout only, and the whole feature map is reordered around it."""
    for gate in _nodes(graph, "HardSigmoid"):
        line = ops.add(ops.multiply(gate.input_value(0), _constant(gate, 1)), _constant(gate, 2))
        gate.output(0).replace(ops.clamp(line, 0, 1).output(0))


def _quantize(graph: Any, layers: list[Any], core: Any, samples: list[Floats]) -> None:
    """Makes these convolutions 8-bit, for the ranges that the samples show."""
    extremes = [
        extreme(layer.input_value(0), [0, 2, 3], True)
        for layer in layers
        for extreme in (ops.reduce_min, ops.reduce_max)
    ]
    probe = core.compile_model(ov.Model(extremes, graph.get_parameters()), "CPU", _EXACT)
    seen = [np.mean(runs, axis=0) for runs in zip(*(probe([sample]).to_tuple() for sample in samples), strict=True)]
    for layer, low, high in zip(layers, seen[::2], seen[1::2], strict=True):
        _quantize_layer(layer, np.minimum(low, 0), np.maximum(high, 1e-3))
    graph.validate_nodes_and_infer_types()


def _quantize_layer(layer: Any, low: Floats, high: Floats) -> None:
    """Shares each input channel's range evenly between activations and weights (SmoothQuant), then rounds both."""
    weights = _constant(layer, 1)
    reach = np.maximum(high, -low)
    reach = np.maximum(reach, reach.max() / 30)  # a channel that the samples left quiet may yet speak
    scale = np.sqrt(reach / np.maximum(np.abs(weights).max(axis=(0, 2, 3), keepdims=True), 1e-4))
    weights *= scale
    step = ((high / scale).max() - (low / scale).min()) * RANGE_MARGIN / 255
    bottom = np.round((low / scale).min() * RANGE_MARGIN / step) * step
    top = bottom + 255 * step
    limits = (ops.constant(np.asarray(value, np.float32)) for value in (bottom * scale, top * scale, bottom, top))
    layer.input(0).replace_source_output(ops.fake_quantize(layer.input_value(0), *limits, 256).output(0))
    unit = np.maximum(np.abs(weights).max(axis=(1, 2, 3), keepdims=True), 1e-8) / WEIGHT_STEPS
    rounded = ops.convert(ops.constant(np.round(weights / unit).astype(np.int8)), "f32")
    layer.input(1).replace_source_output(ops.multiply(rounded, unit.astype(np.float32)).output(0))


def _sample_lines(shape: Shape) -> Iterator[Floats]:
    """Seeded nonsense in MuPDF's built-in fonts, from which each layer's range is taken."""
    import pymupdf

    height, width = shape
    chance = random.Random(0)
    alphabets = [string.ascii_lowercase] * 3 + [string.ascii_uppercase, string.digits + ".,-%()/:"]
    for _ in range(SAMPLE_PIXELS // width):
        page, x = pymupdf.open().new_page(width=width, height=height), 0.0
        while x < width:
            text = " ".join("".join(chance.choices(chance.choice(alphabets), k=chance.randint(1, 9))) for _ in range(3))
            font, size = chance.choice(["helv", "hebo", "tiro", "tibo", "tiit", "cour"]), chance.uniform(0.75, 0.95)
            page.insert_text((x, 0.75 * height), text, fontname=font, fontsize=size * height)
            x += pymupdf.get_text_length(text + "  ", font, size * height)
        yield line_input(np.frombuffer(page.get_pixmap(colorspace="gray").samples, np.uint8).reshape(shape))
