"""Trains pagegate's line model, a small convolutional CTC recognizer for Latin, Cyrillic and Hangul.

    training/ocr/fetch DATA
    python training/ocr/train.py DATA OUT --minutes 70 [--start-from MODEL]

Runs on one CPU core, and needs torch, onnx, pillow, fonttools and opencv-python-headless. OUT gets a checkpoint and the
model each minute, and a second run goes on from the checkpoint. MODEL is the folder of an earlier model, whose
weights are trained further.
"""

import argparse
import copy
import json
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from alphabet import CLASSES, MARKS, RAISED, SYLLABLE, TWINS, UNKNOWN, label
from lines import HEIGHT, Lines
from torch import nn
from torch.nn import functional

FRAME = 4
"""Pixels of a line for each step of the output."""
RIBBON = 20480
"""A batch is lines laid end to end to this width."""
JAMO = (19, 21, 28)
"""A Hangul syllable is one of so many initials, vowels and finals. Each is predicted by itself."""
PARTS = (len(CLASSES), len(MARKS), *JAMO)
"""What each frame's output is made of. Each part is a distribution of its own."""
OUTPUTS = sum(PARTS)
KERNEL_NORM = 1.1
"""About the length at which weight decay holds each kernel. The learning rate is set for it."""
MISREAD = 1.5
"""A line with a greater CTC loss is shown again."""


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
        scores = self.model((1 - image[:, :1]) / 2).split(PARTS, dim=1)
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


def ctc_losses(classes: torch.Tensor, placed) -> torch.Tensor:
    """The loss of each line. CTC is given only the classes that a line has, which is several times quicker."""
    found = [np.unique([0, *(label(each)[0] for each in line.text)], return_inverse=True) for line, _ in placed]
    columns = nn.utils.rnn.pad_sequence([torch.from_numpy(own) for own, _ in found], batch_first=True)
    targets = torch.from_numpy(np.concatenate([places[1:] for _, places in found]))
    counts = torch.tensor([len(line.text) for line, _ in placed])
    lengths = torch.tensor([(line.image.shape[1] + 32) // FRAME for line, _ in placed])
    steps = torch.arange(int(lengths.max()))[:, None]
    frames = (steps + torch.tensor([(x - 16) // FRAME for _, x in placed])).clamp(max=len(classes) - 1)
    cells = frames[..., None] * len(CLASSES) + columns
    own = classes.ravel().gather(0, cells.ravel()).view(cells.shape)
    loss = functional.ctc_loss(own, targets, lengths, counts, reduction="none", zero_infinity=True)
    # torch's gradient has a term that cancels only over a whole distribution, so it is taken out here.
    extra = (own.exp().sum(2) * (steps < lengths)).sum(0) * (loss > 0)
    return loss - extra + extra.detach()


def losses(scores: torch.Tensor, placed, lines: Lines) -> torch.Tensor:
    """CTC; each character's class at its middle, which anchors CTC; its mark; and the parts of each syllable."""
    classes, rest = scores.split([len(CLASSES), OUTPUTS - len(CLASSES)], dim=1)
    classes = classes.log_softmax(1, dtype=torch.float32)
    ctc = ctc_losses(classes, placed)
    lines.missed += [
        each for (each, _), loss in zip(placed, ctc.tolist(), strict=True) if loss > MISREAD and each.clean
    ]
    text = "".join(sample.text for sample, _ in placed)
    targets, marks = torch.tensor([label(each) for each in text]).T
    middles = torch.from_numpy(np.concatenate([(sample.centres + x) // FRAME for sample, x in placed])).long()
    anchor = -classes[middles, targets].sum()
    near = middles[:, None] + torch.arange(-1, 2)
    mark_scores, *parts = rest.index_select(0, near.ravel()).float().split(PARTS[1:], dim=1)
    # A narrow letter shares its frames with its neighbours, so its mark counts where its own class is given.
    own = classes.detach()[near, targets[:, None]].softmax(1).ravel()
    mark = own @ functional.cross_entropy(mark_scores, marks.repeat_interleave(3), reduction="none")
    hangul = (targets == CLASSES.index(SYLLABLE)).repeat_interleave(3)
    codes = (torch.tensor([ord(each) for each in text]) - ord("가")).repeat_interleave(3)[hangul]
    truths = codes // 588, codes // 28 % 21, codes % 28
    pairs = zip(parts, truths, strict=True)
    jamo = sum(functional.cross_entropy(part[hangul], truth, reduction="sum") for part, truth in pairs) / 3
    return torch.stack([ctc.sum(), anchor, mark, jamo]) / len(text)


def start_from(model: Model, folder: Path, lines: Lines) -> None:
    """Takes over an exported model's weights, and starts each new output as the unknown character."""
    graph = onnx.load(folder / "inference.onnx").graph
    stored = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)).float() for each in graph.initializer}
    *layers, head = [[stored[f"{name}.half"] for name in n.input[1:]] for n in graph.node if n.op_type == "Conv"]
    config = json.loads((folder / "inference.yml").read_text())
    old, new = (
        [*classes, *(("mark", mark) for mark in marks), *range(sum(JAMO))]
        for classes, marks in ((config["classes"], config.get("marks", [])), (CLASSES, MARKS))
    )

    def unfold(bias: torch.Tensor, norm: nn.BatchNorm2d, inputs: tuple[torch.Tensor]) -> None:
        """Export folds each normalization into its convolution. This gives it back its scale and shift."""
        norm.weight.copy_(inputs[0].std((0, 2, 3)))
        norm.bias.copy_(inputs[0].mean((0, 2, 3)) + bias)

    with torch.no_grad():
        hooks = []
        for (convolution, norm, _), (weight, bias) in zip([*model.shapes, *model.context], layers, strict=True):
            convolution.weight.copy_(weight)
            hooks.append(norm.register_forward_pre_hook(partial(unfold, bias)))
        model(batch(lines)[0])
        for hook, (convolution, _, _) in zip(hooks, [*model.shapes, *model.context], strict=True):
            hook.remove()
            convolution.weight.mul_(KERNEL_NORM / convolution.weight.square().sum((1, 2, 3), keepdim=True).sqrt())
        rows = [old.index(output if output in old else UNKNOWN) for output in new]
        for own, taken in zip((model.head.weight, model.head.bias), head, strict=True):
            own.view(2, OUTPUTS, -1).copy_(taken.view(2, len(old), -1)[:, rows])
        model.head.bias.view(2, OUTPUTS).sub_(3 * torch.tensor([output not in old for output in new]))


def export(model: Model, folder: Path) -> None:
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
    config |= {"marks": MARKS, "raised": RAISED}
    (folder / "inference.yml").write_text(json.dumps(config, ensure_ascii=False) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--minutes", type=float, default=20, help="of CPU time in all; the learning rate ends with it")
    parser.add_argument("--start-from", type=Path, metavar="MODEL")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    cv2.setNumThreads(0)
    model = Model().to(memory_format=torch.channels_last)
    kernels = [weight for name, weight in model.named_parameters() if weight.ndim == 4 and "head" not in name]
    others = [weight for weight in model.parameters() if all(weight is not kernel for kernel in kernels)]
    optimizers = {Muon(kernels, 0.01): 0.01, torch.optim.AdamW(others, betas=(0.9, 0.98), fused=True): 0.003}
    checkpoint, step, spent = arguments.out / "checkpoint.pt", 0, 0.0
    arguments.out.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists():
        states, step, spent = torch.load(checkpoint)
        for part, state in zip([model, *optimizers], states, strict=True):
            part.load_state_dict(state)
    lines = Lines(arguments.data, seed=step)
    if arguments.start_from and not step:
        start_from(model, arguments.start_from, lines)
    began, saved, recent = time.process_time() - spent, spent, []
    while (progress := spent / (60 * arguments.minutes)) < 1:
        ribbon, placed = batch(lines)
        with torch.autocast("cpu", torch.bfloat16):
            scores = model(ribbon)
        loss = losses(scores, placed, lines)
        (loss @ torch.tensor([1, max(0.04, 1 - step / 200), 1, 1])).backward()
        for optimizer, rate in optimizers.items():
            optimizer.param_groups[0]["lr"] = rate * min((step + 1) / 20, 1.005 - progress)
            optimizer.step()
        model.zero_grad()
        step, spent = step + 1, time.process_time() - began
        recent.append(loss.tolist())
        if spent > saved + 60 or spent >= 60 * arguments.minutes:
            means = np.mean(recent, axis=0).round(4)
            print(f"{spent:.0f} s, step {step}, CTC, anchor, mark and jamo loss: {means}", flush=True)
            states = [part.state_dict() for part in (model, *optimizers)]
            torch.save((states, step, spent), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            export(model, arguments.out)
            saved, recent = spent, []


if __name__ == "__main__":
    main()
