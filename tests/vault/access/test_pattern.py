import contextlib
from itertools import pairwise, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import START
from vault.access.call import Call
from vault.access.callers import caller_for
from vault.access.pattern.matcher import find_matches
from vault.access.pattern.parser import parse_condition, parse_pattern
from vault.access.pattern.syntax import PatternError
from vault.access.pattern.view import Budget, ListedView, StoredView
from vault.errors import Limit
from vault.model.graph import Edge, Node

QUICK = settings(max_examples=200, derandomize=True, deadline=None, database=None)
PIECES = [
    *"()[]{}<>-:*?|,.!=\"'\\ \n0129AB_é",
    *["(A)", "(finding:high)", "-[:uses*1..3]->", "<--", "-->", " where ", " and ", " or ", " not "],
    *["A.label", "A.metadata.x", " == ", " =~ ", " in ", '"x"', "true", "ſtarts with", "İn", "falſe"],
]


def view_of(*edges, **metadata):
    triples = [edge.split() for edge in edges]
    names = dict.fromkeys([*(end for s, _, t in triples for end in (s, t)), *metadata])
    common = {"space": "s", "type": "entity", "author": "coder", "created_at": START}
    return ListedView(
        [Node(id=name, text=name, metadata=metadata.get(name, {}), **common) for name in names],
        [Edge(id=str(n), space="s", source=s, type=kind, target=t) for n, (s, kind, t) in enumerate(triples)],
    )


def found(text, view):
    matches = find_matches(parse_pattern(text), view, Budget("pattern"))
    return sorted("".join(node.text for node in match.variables.values()) for match in matches)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("(A)-[:uses]->(B)", "ab bc ca"),
        ('(X)-[:causes]->("D")', "c"),
        ('("d")<-[?*]-(X)', "a b c"),
        ('("a")-[:uses|causes*2..3]->(X)', "c d"),
        ('("a")-[:uses*0..1]->(X)', "a b"),
        ('("a")-[*3]->(X)', "d"),
        ('("c")--(X)', "a b d"),
        ("(A)-[:uses*]->(A)", "a b c"),
        ("(entity)-[:causes]->(entity)", "c"),
        ("(*)-->(A)-[:CAUSES]->(?)", "c"),
        ("(A)-[:uses]->(B), (B)-[:causes]->(C)", "bcd"),
        ("(A {size: 2})", "b"),
        ("(A:high)", "a b"),
        ('(A {severity: "HIGH"})', "a"),
        ("(A) where A.size > 1 or A.public and not A.severity == 'low'", "a b"),
        ("(A) WHERE A.metadata.severity >= 'high' && A.label not in ['b']", "a"),
        ("(A)-->(B) where A.size < B.size", "ab"),
        (r"(A) where A.label =~ '^[cd]\b' and A.size == null", "d"),
        ("(A) where A.size == true", ""),
        ("(A) where A.size starts with 'la' or A.size contains 'zz'", "c"),
    ],
)
def test_patterns_match(pattern, expected):
    view = view_of(
        *("a uses b", "b uses c", "c uses a", "c causes d"),
        a={"size": 1, "severity": "high", "public": True},
        b={"size": 2, "severity": "critical"},
        c={"size": "large"},
    )
    assert found(pattern, view) == expected.split()


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("", r"column 1: expected '\('"),
        ("(A)-[:uses->(B)", "column 11: expected"),
        ("(A)-->(B", "column 9: expected"),
        ("(A:hihg)", "column 4: expected a node type .* or a severity"),
        ("(A)-[*3..1]->(B)", "column 6: a length"),
        ("(A)-[*1..11]->(B)", "column 6: .* 1 to 10"),
        ("(A) where B.x == 1", "column 11: the pattern has no such variable; use one of A"),
        ("(A) where A.x == 'open", "column 18: this quote is never closed"),
        ("(A) where A.label =~ '('", "column 19: the value is not a valid RE2"),
        ("(A) where len(A.label) > 1", "column 14: expected"),
        pytest.param("(A) where " + "!" * 3000 + "A.x", "nested 16 deep", id="deep"),
        pytest.param("(A)" + "--()" * 20, "16 nodes", id="many nodes"),
        pytest.param("(A) " * 2000, "the limit is 4096", id="long"),
    ],
)
def test_an_error_gives_its_column(pattern, message):
    with pytest.raises(PatternError, match=message):
        parse_pattern(pattern)


@QUICK
@given(
    st.sampled_from(["", "(A)", "(A)-[", "(A) where ", "(A) where A.x "]),
    st.text(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join),
)
def test_any_text_is_matched_or_refused_cleanly(start, rest):
    with contextlib.suppress(PatternError):
        parse_condition(rest, ["A"])
    try:
        found(start + rest, view_of("a uses b", "b uses a"))
    except PatternError as error:
        assert 1 <= error.column <= len(start + rest) + 1


@QUICK
@given(st.sets(st.sampled_from(list(permutations("abcde", 2)))), st.integers(1, 3), st.integers(0, 2))
def test_a_length_range_agrees_with_trying_every_path(edges, fewest, more):
    paths = [path for hops in range(fewest, fewest + more + 1) for path in permutations("abcde", hops + 1)]
    expected = {p[0] + p[-1] for p in paths if all(hop in edges for hop in pairwise(p))}
    view = view_of(*(f"{source} uses {target}" for source, target in sorted(edges)))
    assert found(f"(A)-[*{fewest}..{fewest + more}]->(B)", view) == sorted(expected)


def test_work_is_bounded():
    view = view_of(*(f"{a} uses {b}" for a, b in permutations("abcdefghijklmn", 2)))
    with pytest.raises(Limit, match="pattern: matching takes more than the limit of 500,000 steps"):
        found("(A)-[*10]->(B)", view)


def test_a_store_is_matched_like_a_run_graph(vault):
    vault.agent().remember("Retries are capped at three", about=["payments"])
    vault.agent("other", "blog").remember("Posts have no price", about=["payments"])
    call = Call(vault.services, caller_for(vault.services, vault.identity("coder")))
    view = StoredView(call, [space.id for space in vault.services.graph.spaces])
    assert found('(X:fact)-[?]->("Payments")', view) == ["Retries are capped at three"]
