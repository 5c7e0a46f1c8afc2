"""Loads a hand-written YAML file into a model. Each error names its file, line and key."""

import difflib
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from pagegate.schemas.base import PagegateError

Loaded = TypeVar("Loaded", bound=BaseModel)

HINTS = {
    "'\\t'": " Indent with spaces.",
    "escape": " Put a pattern in single quotes.",
    "'`'": " Remove the backticks, which are Markdown's.",
}


class _Loader(yaml.SafeLoader):
    """Leaves scalars as strings for the model to convert. YAML would read `no` as false, and 1.10 as 1.1."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


for _tag in ("bool", "int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda loader, node: node.value)


def read_yaml(path: Path, model: type[Loaded]) -> Loaded:
    try:
        loader = _Loader(path.read_bytes())
        root = loader.get_single_node()
        return model.model_validate((root and loader.construct_document(root)) or {})
    except OSError as error:
        raise PagegateError(f"{path} cannot be read ({error.strerror}).") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        said = " ".join(filter(None, (error.context, error.problem)))
        raise PagegateError(f"{path}, line {line}: {said}.{_hint(path, str(error.problem), line)}") from error
    except yaml.YAMLError as error:
        raise PagegateError(f"{path} is not UTF-8 text ({str(error).splitlines()[0]}). Save it as UTF-8.") from error
    except ValidationError as error:
        mistakes = (f"{path}, {_place(root, each)}: {_explain(each, model)}" for each in error.errors())
        raise PagegateError("\n".join(mistakes)) from error


def _hint(path: Path, problem: str, line: int) -> str:
    """Returns advice for a common mistake that YAML's own message does not explain."""
    for number, text in enumerate(path.read_bytes().splitlines()[:line], 1):
        if ":\N{NO-BREAK SPACE}".encode() in text or text.lstrip().startswith("\N{NO-BREAK SPACE}".encode()):
            return f" Line {number} has a no-break space, as text copied from a web page does. Type a plain one."
    return next((hint for sign, hint in HINTS.items() if sign in problem), "")


def _place(node: yaml.Node | None, error: ErrorDetails) -> str:
    steps = (*error["loc"], *error.get("ctx", {}).get("at", ()))
    line, keys = 1, []
    for step in steps:
        if isinstance(node, yaml.MappingNode) and (pairs := [pair for pair in node.value if pair[0].value == step]):
            line, node = pairs[-1][0].start_mark.line + 1, pairs[-1][1]
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line + 1
        if isinstance(step, str):
            keys.append(step)
    return f"line {line}, {'.'.join(keys)}" if keys else f"line {line}"


def _explain(error: ErrorDetails, model: type[BaseModel]) -> str:
    if error["type"] == "extra_forbidden":
        key = str(error["loc"][-1])
        close = difflib.get_close_matches(key.lower(), set(_keys(model)) - {key}, n=1)
        return "there is no such key here." + (f" Did you mean {close[0]}?" if close else "")
    if error["type"] in ("model_type", "dict_type"):
        return "this should hold `key: value` lines."
    if error["input"] is None:
        return "this has no value. Give one, or remove the line."
    if error["type"] == "string_type" and isinstance(error["input"], dict | list):
        return "this should be text. Put quotes around text that holds a colon or starts with a bracket."
    found = f" (found {error['input']!r})" if isinstance(error["input"], str) else ""
    return f"{error['msg'].removeprefix('Value error, ')}{found}."


def _keys(annotation: Any) -> Iterator[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield field.alias or name
            yield from _keys(field.annotation)
    for argument in get_args(annotation):
        yield from _keys(argument)
