"""Two code reviews that the shop's agents shared, as the requests that they sent."""

from typing import Any, NamedTuple

from app.demo.notes import CLAUDE, CODEX, CURSOR, GEMINI

Json = dict[str, Any]

RELEASE, AUDIT = "release-review", "dependency-audit"
_ORDERS, _HOOKS, _SESSION = "src/orders/query.py", "src/checkout/hooks.py", "src/auth/session.py"
_CART, _SEARCH, _API = "src/cart/totals.py", "src/search/index.py", "src/api/routes.py"
_INJECTION, _UNSIGNED = "SQL injection in the order filter", "Webhook signature is not checked"
_FIRST_GUESS, _COOKIE = "Session cookie may be unsafe", "Session cookie lacks the Secure flag"


class Step(NamedTuple):
    days_ago: float
    agent: str
    graph: str
    action: str
    arguments: Json


def _finding(label: str, severity: str, file: str, line: int, description: str, **more: str) -> Json:
    metadata = {"file": file, "line": line, "severity": severity, "description": description}
    return {"type": "finding", "label": label, "metadata": metadata, **more}


def _edge(source: str, kind: str, target: str) -> Json:
    return {"source": source, "type": kind, "target": target}


def _report(focus: str, *findings: Json, clean: tuple[str, ...] = (), edges: tuple[Json, ...] = ()) -> Json:
    places = [_edge(found["label"], "found_in", found["metadata"]["file"]) for found in findings]
    files = [{"type": "entity", "label": file} for file in dict.fromkeys(edge["target"] for edge in places)]
    return {"focus": focus, "nodes": [*files, *findings], "edges": [*places, *edges], "reviewed": clean}


_injection = _finding(
    _INJECTION, "critical", _ORDERS, 88, "The sort parameter is put into ORDER BY with an f-string."
)
_unsigned = _finding(_UNSIGNED, "high", _HOOKS, 31, "Anyone who knows the URL can mark an order as paid.")
_ROUTES = {
    "nodes": [{"type": "entity", "label": _API, "metadata": {"public_api": True}}],
    "edges": [
        _edge(_API, "depends_on", _HOOKS),
        _edge(_API, "uses", _SESSION),
        _edge(_HOOKS, "depends_on", _CART),
        _edge(_HOOKS, "uses", _ORDERS),
    ],
}
_EXPOSED = {
    "name": "exposed",
    "when": {
        "pattern": "(finding:high)-[:found_in]->(A)<-[:depends_on]-(B)",
        "condition": "B.metadata.public_api == true",
    },
    "then": {
        "create_finding": {
            "label": "Forged payments reach the public API",
            "metadata": {"severity": "critical", "file": _API, "line": 54},
        }
    },
}

# A finding's label, and the status and note that the reviewer gave it.
VERDICTS = [
    ("Coupon can make a total negative", "fixed", "The discount is capped now."),
    ("Rounding differs from billing's", "false_positive", "Both round half-up since prices became cents."),
    ("Synonyms could be cached", "accepted", "The file has 40 lines."),
]

STEPS = [
    Step(26, CODEX, AUDIT, "create", {"persist": True}),
    Step(25.9, CODEX, AUDIT, "add", _report(
        "dependencies",
        _finding("Image library is two majors behind", "medium", "pyproject.toml", 24, "It parses uploads."),
        _finding("Base image is not pinned", "low", "Dockerfile", 1, "Two builds of one commit can differ."),
        clean=("package.json", "uv.lock"),
    )),
    Step(5.9, CLAUDE, RELEASE, "create", {}),
    Step(5.8, CLAUDE, RELEASE, "add", _report(
        "security",
        _injection,
        _unsigned,
        _finding(_FIRST_GUESS, "low", _SESSION, 40, "The flags depend on a setting; to be confirmed."),
        _finding("Admin export skips the role check", "high", "src/admin/export.py", 17,
                 "Any signed-in customer can fetch all orders.", classification="restricted"),
        clean=("src/auth/tokens.py", "src/billing/vat.py"),
    )),
    Step(3.8, CODEX, RELEASE, "check_covered", {"files": ["src/billing/vat.py", _CART]}),
    Step(3.7, CODEX, RELEASE, "add", _report(
        "correctness",
        _injection,
        _finding("Coupon can make a total negative", "high", _CART, 62, "The discount is never capped."),
        _finding(_COOKIE, "medium", _SESSION, 42, "Production never sets COOKIE_SECURE."),
        _finding("Rounding differs from billing's", "low", _CART, 97, "Half-even here, half-up there."),
        clean=("src/cart/merge.py",),
        edges=(_edge(_COOKIE, "supersedes", _FIRST_GUESS),),
    )),
    Step(1.8, GEMINI, RELEASE, "add", _report(
        "performance",
        _finding("One query for each order line", "medium", _ORDERS, 131, "50 orders take 412 queries."),
        _finding("Index is rebuilt on every save", "medium", _SEARCH, 23, "Update the one row instead."),
        _finding("Synonyms could be cached", "info", _SEARCH, 75, "The file is read for each search."),
        clean=("src/catalogue/views.py",),
    )),
    Step(0.8, CURSOR, RELEASE, "add", _report("security", _unsigned, _injection)),
    Step(0.16, CLAUDE, RELEASE, "add", _ROUTES),
    Step(0.15, CLAUDE, RELEASE, "infer", {"rules": [_EXPOSED]}),
]  # fmt: skip
