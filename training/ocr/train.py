"""Trains pagegate's line model, a small convolutional CTC recognizer for Latin, Cyrillic and Hangul.

    training/ocr/fetch DATA
    python training/ocr/train.py DATA OUT --minutes 20

Runs on one CPU core, and needs torch, onnx, pillow, fonttools and opencv-python-headless. OUT gets a checkpoint and the
model each minute, and a second run goes on from the checkpoint.
"""

import argparse
import copy
import json
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from lines import HEIGHT, Lines
from texts import CLASSES, SYLLABLE, TWINS, UNKNOWN
from torch import nn
from torch.nn import functional

FRAME = 4
"""Pixels of a line for each step of the output."""
RIBBON = 16384
"""A batch is lines laid end to end to this width."""
JAMO = (19, 21, 28)
"""A Hangul syllable is one of so many initials, vowels and finals. Each is predicted by itself."""
OUTPUTS = len(CLASSES) + sum(JAMO)


def layer(inputs: int, outputs: int, kernel, stride=1, padding=0, dilation=1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Model(nn.Module):
    def __init__(self, width: int = 256) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            layer(16, 64, 3, padding=1),
            layer(64, 96, 3, stride=(2, 1), padding=1),
            layer(96, 128, 3, stride=(1, 2), padding=(0, 1)),
            layer(128, width, (2, 3), padding=(0, 1)),
        )
        self.context = nn.ModuleList(layer(width, width, (1, 3), padding=(0, d), dilation=(1, d)) for d in (1, 2, 3))
        self.head = nn.Conv2d(width, 2 * OUTPUTS, 1)

    def forward(self, ink: torch.Tensor) -> torch.Tensor:
        """From one image, with paper at 0 and ink at 1, to the scores of each frame."""
        features = self.shapes(functional.pixel_unshuffle(ink, 4).contiguous(memory_format=torch.channels_last))
        for block in self.context:
            features = features + block(features)
        return self.head(features).permute(0, 2, 3, 1).reshape(-1, OUTPUTS)


class Published(nn.Module):
    """The model with the input of PP-OCR's recognizers, so that the same runtimes take it, and probabilities out."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = copy.deepcopy(model).eval()

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        scores = self.model((1 - image[:, :1]) / 2).split([len(CLASSES), *JAMO], dim=1)
        return torch.cat([part.softmax(1) for part in scores], dim=1)[None]


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalized updates (Jordan et al., 2024), which needs far fewer samples than Adam."""

    def __init__(self, parameters, lr: float) -> None:
        super().__init__(parameters, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight)).lerp_(weight.grad, 0.1)
            update = weight.grad.lerp(momentum, 0.9).permute(0, 2, 3, 1)
            x = update.reshape(len(weight), -1).bfloat16()
            x = x / (x.norm() + 1e-7)
            for _ in range(4):  # Newton-Schulz iteration
                gram = x @ x.T
                x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
            weight.mul_(1 - 0.03 * group["lr"]).sub_(x.view(update.shape).permute(0, 3, 1, 2), alpha=group["lr"])


def batch(lines: Lines):
    """A ribbon, and each sample in it with the column where it starts."""
    ribbon, placed, x = np.zeros((HEIGHT, RIBBON), np.uint8), [], 16
    while x < RIBBON - 300:
        sample = lines.sample()
        if (end := x + sample.image.shape[1]) > RIBBON - 16:
            break
        ribbon[:, x:end] = sample.image
        placed.append((sample, x))
        x = end + lines.chance.randint(36, 72)
    return torch.from_numpy(ribbon)[None, None] / 255, placed


def losses(scores: torch.Tensor, placed) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """CTC for each line; each character's class at its middle, which anchors CTC; and the parts of each syllable."""
    classes = scores[:, : len(CLASSES)].float().log_softmax(1)
    starts = torch.tensor([(x - 16) // FRAME for _, x in placed])
    lengths = torch.tensor([(sample.image.shape[1] + 32) // FRAME for sample, _ in placed])
    frames = (torch.arange(int(lengths.max()))[:, None] + starts).clamp(max=len(classes) - 1)
    targets = torch.tensor([index for sample, _ in placed for index in sample.classes])
    counts = torch.tensor([len(sample.text) for sample, _ in placed])
    by_line = classes.index_select(0, frames.ravel()).view(*frames.shape, -1)
    ctc = functional.ctc_loss(by_line, targets, lengths, counts, reduction="sum", zero_infinity=True)
    middles = torch.from_numpy(np.concatenate([(sample.centres + x) // FRAME for sample, x in placed])).long()
    anchor = functional.nll_loss(classes.index_select(0, middles), targets, reduction="sum")
    codes = torch.tensor([ord(each) for sample, _ in placed for each in sample.text]) - ord("가")
    hangul = targets == CLASSES.index(SYLLABLE)
    near = (middles[hangul, None] + torch.arange(-1, 2)).ravel()
    codes = codes[hangul].repeat_interleave(3)
    parts = scores.index_select(0, near)[:, len(CLASSES) :].float().split(JAMO, dim=1)
    truths = codes // 588, codes // 28 % 21, codes % 28
    jamo = sum(functional.cross_entropy(*pair, reduction="sum") for pair in zip(parts, truths, strict=True)) / 3
    return ctc / len(targets), anchor / len(targets), jamo / len(targets)


def export(model: Model, folder: Path) -> None:
    import onnx

    path = folder / "inference.onnx"
    example = (torch.zeros(1, 3, HEIGHT, 256),)
    torch.onnx.export(Published(model), example, path, input_names=["x"], dynamic_axes={"x": {3: "w"}}, dynamo=False)
    exported = onnx.load(path)
    for tensor in exported.graph.initializer:  # half precision halves the file
        if tensor.data_type == onnx.TensorProto.FLOAT:
            name, values = tensor.name, onnx.numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(onnx.numpy_helper.from_array(values, f"{name}.half"))
            exported.graph.node.insert(0, onnx.helper.make_node("Cast", [tensor.name], [name], to=1))
    onnx.save(exported, path)
    config = {"classes": CLASSES, "syllable": SYLLABLE, "unknown": UNKNOWN, "twins": TWINS}
    (folder / "inference.yml").write_text(json.dumps(config, ensure_ascii=False) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--minutes", type=float, default=20, help="of CPU time in all; the learning rate ends with it")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    cv2.setNumThreads(0)
    model = Model().to(memory_format=torch.channels_last)
    kernels = [weight for name, weight in model.named_parameters() if weight.ndim == 4 and "head" not in name]
    others = [weight for weight in model.parameters() if all(weight is not kernel for kernel in kernels)]
    optimizers = {Muon(kernels, 0.014): 0.014, torch.optim.AdamW(others, betas=(0.9, 0.98), fused=True): 0.003}
    checkpoint, step, spent = arguments.out / "checkpoint.pt", 0, 0.0
    arguments.out.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists():
        states, step, spent = torch.load(checkpoint)
        for part, state in zip([model, *optimizers], states, strict=True):
            part.load_state_dict(state)
    lines = Lines(arguments.data, seed=step)
    began, saved, recent = time.process_time() - spent, spent, []
    while (progress := spent / (60 * arguments.minutes)) < 1:
        ribbon, placed = batch(lines)
        with torch.autocast("cpu", torch.bfloat16):
            scores = model(ribbon)
        ctc, anchor, jamo = losses(scores, placed)
        (ctc + max(0.04, 1 - step / 200) * anchor + jamo).backward()
        for optimizer, rate in optimizers.items():
            optimizer.param_groups[0]["lr"] = rate * min((step + 1) / 20, 1.005 - progress)
            optimizer.step()
        model.zero_grad()
        step, spent = step + 1, time.process_time() - began
        recent.append([ctc.item(), anchor.item(), jamo.item()])
        if spent > saved + 60 or spent >= 60 * arguments.minutes:
            means = np.mean(recent, axis=0).round(4)
            print(f"{spent:.0f} s, step {step}, CTC, anchor and jamo loss: {means}", flush=True)
            states = [part.state_dict() for part in (model, *optimizers)]
            torch.save((states, step, spent), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            export(model, arguments.out)
            saved, recent = spent, []


if __name__ == "__main__":
    main()
