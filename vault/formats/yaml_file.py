"""YAML that remembers the line of each value, so that an error can name it.

YAML 1.1 reads `no` as false, `1.10` as 1.1 and `010` as 8. Here a value stays text unless nothing of its
spelling is lost, and the field that wants a number or a flag converts it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from vault.errors import Invalid, Limit

Path = tuple[str | int, ...]

_MOST_VALUES = 100_000
_DEEPEST = 32
_TAG = "tag:yaml.org,2002:"
_MERGE_TAG, _TEXT_TAG, _NULL_TAG = (_TAG + name for name in ("merge", "str", "null"))
_GUESSED_TAGS = {_TAG + name for name in ("bool", "int", "float", "timestamp", "value")}
_LOSSLESS = re.compile(r"true|false|0|-?[1-9][0-9]{0,14}|-?(?:0|[1-9][0-9]{0,7})\.(?!0000)[0-9]{0,6}[1-9]")


@dataclass(frozen=True)
class YamlDocument:
    name: str
    data: dict[str, Any]
    lines: dict[Path, int]

    def place(self, path: Sequence[str | int]) -> str:
        """The file and the line of the value, or of the nearest one around it."""
        known = (tuple(path[:length]) for length in range(len(path), 0, -1))
        return f"{self.name}, line {next((self.lines[p] for p in known if p in self.lines), 1)}"


def read_yaml(
    text: str, name: str, *, list_key: str | None = None, as_text: bool = False
) -> list[YamlDocument]:
    """Each document of the file that isn't empty. Messages never quote the file.

    A document that is a bare list is read as the value of `list_key`, if there is one. With `as_text`, every
    value that is there is text.
    """
    try:
        loader = yaml.SafeLoader(text.removeprefix("\ufeff"))
        documents = []
        while loader.check_node():
            root = loader.get_node()
            assert root is not None
            lines: dict[Path, int] = {}
            wrapper = list_key if isinstance(root, yaml.SequenceNode) else None
            _note_lines(root, (wrapper,) if wrapper else (), lines, name)
            _keep_spellings(root, as_text)
            data = loader.construct_document(root)
            if wrapper:
                data = {wrapper: data}
            if data is not None and not isinstance(data, dict):
                raise Invalid(f"{name}, line {root.start_mark.line + 1}: expected `key: value` lines")
            if data:
                documents.append(YamlDocument(name, data, lines))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Invalid(
            f"{name}, line {line}: is not valid YAML; check quotes, colons and indents (no tabs)"
        ) from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise Invalid(
            f"{name}: is not valid YAML; save it as plain UTF-8 text, and check its dates"
        ) from None
    return documents


def _note_lines(node: yaml.Node, path: Path, lines: dict[Path, int], name: str) -> None:
    # Aliases are followed, so this also bounds a small file that expands into a huge one.
    if len(lines) > _MOST_VALUES or len(path) > _DEEPEST:
        raise Limit(f"{name}: holds more than {_MOST_VALUES} values, or nests deeper than {_DEEPEST}")
    if isinstance(node, yaml.MappingNode):
        for number, (key, value) in enumerate(node.value):
            step = number if key.tag == _MERGE_TAG else str(key.value)
            if (*path, step) in lines:
                raise Invalid(f"{name}, line {key.start_mark.line + 1}: repeats a key; join the two entries")
            lines[*path, step] = key.start_mark.line + 1
            _note_lines(value, (*path, step), lines, name)
    elif isinstance(node, yaml.SequenceNode):
        for number, item in enumerate(node.value):
            lines[*path, number] = item.start_mark.line + 1
            _note_lines(item, (*path, number), lines, name)


def _keep_spellings(node: yaml.Node, as_text: bool) -> None:
    """After `_note_lines`, which bounds the walk."""
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != _MERGE_TAG:
                key.tag = _TEXT_TAG
            _keep_spellings(value, as_text)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            if as_text and item.tag == _NULL_TAG and item.value:
                item.tag = _TEXT_TAG
            _keep_spellings(item, as_text)
    elif node.tag in _GUESSED_TAGS and (as_text or not _LOSSLESS.fullmatch(node.value)):
        node.tag = _TEXT_TAG
