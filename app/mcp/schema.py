"""A request's JSON Schema, in the small dialect that every MCP client accepts.

It has no references, unions or type lists, and every array has `items`. It only guides the agent:
the keeper validates, and takes more than the schema shows.
"""

from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

_KEPT = ("type", "description", "enum", "minimum", "maximum", "required", "default")


def flat_schema(request: type[BaseModel]) -> Schema:
    source = request.model_json_schema()
    schema = _flatten(source, source.get("$defs", {}), ())
    # A class's docstring is written for developers.
    schema.pop("description", None)
    # The request's own arguments matter more than those that it inherits, so they come first.
    fields = schema.get("properties", {})
    own_first = sorted(fields, key=lambda name: name not in request.__annotations__)
    properties = schema["properties"] = {name: fields[name] for name in own_first}
    for field in properties.values():
        _shorten_repeats(field.get("items", {}).get("properties", {}), properties)
    return schema


def _flatten(node: Schema, definitions: dict[str, Schema], entered: tuple[str, ...]) -> Schema:
    flat: Schema = {}
    if "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        if name in entered:
            flat = {"type": "object"}
        else:
            flat = _flatten(definitions[name], definitions, (*entered, name))
            flat.pop("description", None)
    elif choices := node.get("anyOf") or node.get("oneOf"):
        flat = _merge([_flatten(one, definitions, entered) for one in choices if one.get("type") != "null"])

    flat |= {key: node[key] for key in _KEPT if node.get(key) not in (None, "", [], {})}
    if "const" in node:
        flat["enum"] = [node["const"]]
    if fields := node.get("properties"):
        flat["properties"] = {name: _flatten(field, definitions, entered) for name, field in fields.items()}
    if node.get("type") == "array":
        item: Schema = node.get("items") or next(iter(node.get("prefixItems", [])), {})
        flat["items"] = _flatten(item, definitions, entered)
    return flat


def _merge(choices: list[Schema]) -> Schema:
    """A union is shown as its first member, widened by the others of that type."""
    first = choices[0]
    alike = [choice for choice in choices if choice.get("type") == first.get("type")]
    if len(alike) == 1:
        return first
    merged: Schema = {"type": first["type"]} if "type" in first else {}
    if "items" in first:
        merged["items"] = _merge([choice["items"] for choice in alike])
    if all("enum" in choice for choice in alike):
        merged["enum"] = list(dict.fromkeys(value for choice in alike for value in choice["enum"]))
    shapes = [choice.get("properties", {}) for choice in alike]
    for name in dict.fromkeys(name for shape in shapes for name in shape):
        field = _merge([shape[name] for shape in shapes if name in shape])
        merged.setdefault("properties", {})[name] = field
    return merged


def _shorten_repeats(inner: dict[str, Schema], outer: dict[str, Schema]) -> None:
    """A batch's items repeat the tool's own arguments, which need explaining only once."""
    for name, field in inner.items():
        if field == outer.get(name):
            inner[name] = {key: field[key] for key in ("type", "items") if key in field}
