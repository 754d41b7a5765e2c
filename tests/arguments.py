"""Makes up arguments for any request from its schema, out of words that the test supplies."""


class Arguments:
    def __init__(self, request, words, rng):
        self._schema = request.model_json_schema()
        self._words = words
        self._rng = rng

    def __call__(self):
        self._fullness = self._rng.choice([0, 0.15, 0.3, 0.6])
        arguments = self._value(self._schema, "", 0)
        return arguments | (
            {"wait_seconds": 0} if "wait_seconds" in self._schema.get("properties", {}) else {}
        )

    def _value(self, schema, name, depth):
        rng = self._rng
        if "$ref" in schema:
            return self._value(self._schema["$defs"][schema["$ref"].rpartition("/")[2]], name, depth)
        if "anyOf" in schema:
            return self._value(
                rng.choice([s for s in schema["anyOf"] if s.get("type") != "null"]), name, depth
            )
        if "const" in schema or "enum" in schema:
            return rng.choice(schema.get("enum") or [schema["const"]])
        match schema.get("type"):
            case "object":
                return {
                    key: self._value(inner, key, depth + 1)
                    for key, inner in schema.get("properties", {}).items()
                    if key in schema.get("required", []) or (depth < 4 and rng.random() < self._fullness)
                }
            case "array":
                return [
                    self._value(schema.get("items", {}), name, depth + 1) for _ in range(rng.randint(1, 2))
                ]
            case "boolean":
                return rng.random() < 0.5
            case "integer" | "number":
                return min(schema.get("maximum", 5000), rng.choice([1, 2, 5000]))
        fitting = [words for hints, words in self._words.items() if name in hints.split()]
        return rng.choice(fitting[0] if fitting else self._words[""])
