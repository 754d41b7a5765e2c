"""Which earlier finding each result of a report is, when lines have moved. It works on one file at a time.

A wrong match could hide a real finding under another's status, and a missed one only asks for triage again.
So the weaker passes never pair two whose code or fingerprints are known to differ.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from vault.model.graph import Content
from vault.model.triage import CODE, FINGERPRINT

_MOST_SHIFTS = 100_000


class _Result(NamedTuple):
    line: int
    number: int
    rule: tuple[str, str]
    """With its tool."""
    label: str
    fingerprint: str
    code: str


_Pairs = Iterator[tuple[_Result, _Result]]


def match(earlier: Sequence[Content], later: Sequence[Content]) -> dict[int, int]:
    """For each of `later` that was reported before, its place in `earlier`."""
    old, new = _results(earlier), _results(later)
    matched: dict[int, int] = {}
    for key, pair in _PASSES:
        buckets: defaultdict[object, tuple[list[_Result], list[_Result]]] = defaultdict(lambda: ([], []))
        for side, results in enumerate((old, new)):
            for result in results:
                if all(values := key(result)):
                    buckets[result.rule, values][side].append(result)
        matched |= {now.number: was.number for bucket in buckets.values() for was, now in pair(*bucket)}
        taken = set(matched.values())
        old, new = [r for r in old if r.number not in taken], [r for r in new if r.number not in matched]
    return matched


def _results(contents: Sequence[Content]) -> list[_Result]:
    results = []
    for number, content in enumerate(contents):
        tool, rule, fingerprint, code = (
            str(content.metadata.get(name) or "") for name in ("agent", "rule", FINGERPRINT, CODE)
        )
        line = content.metadata.get("line")
        results.append(
            _Result(
                line if isinstance(line, int) else 0, number, (tool, rule), content.text, fingerprint, code
            )
        )
    return sorted(results)


def _in_order(old: list[_Result], new: list[_Result]) -> _Pairs:
    """Pairs results that look alike. If some came or went, those that moved alike anchor the rest."""
    stretches = [(old, new)]
    while stretches:
        old, new = stretches.pop()
        if len(old) == len(new) or not (old and new):
            yield from zip(old, new, strict=False)
            continue
        shift = _commonest_shift(old, new)
        places = {result.line - shift: place for place, result in enumerate(new)}
        after_old = after_new = 0
        for place, result in enumerate(old):
            if (other := places.pop(result.line, None)) is not None:
                yield result, new[other]
                stretches.append((old[after_old:place], new[after_new:other]))
                after_old, after_new = place + 1, other + 1
        stretches.append((old[after_old:], new[after_new:]))


def _commonest_shift(old: list[_Result], new: list[_Result]) -> int:
    sample = old[: max(1, _MOST_SHIFTS // len(new))]
    shifts = Counter(now.line - was.line for was in sample for now in new)
    return max(shifts, key=lambda shift: (shifts[shift], -abs(shift)))


def _unless_they_differ(old: list[_Result], new: list[_Result]) -> _Pairs:
    for was, now in _in_order(old, new):
        if not ((was.code and now.code) or (was.fingerprint and now.fingerprint)):
            yield was, now


_PASSES: list[tuple[Callable[[_Result], tuple[object, ...]], Callable[..., _Pairs]]] = [
    (lambda result: (result.fingerprint, result.label), _in_order),
    (lambda result: (result.code, result.label), _in_order),
    (lambda result: (result.label,), _unless_they_differ),
    # The line was edited where it stands.
    (lambda result: (result.label, str(result.line)), _in_order),
    # The message has changed, as one that counts something does.
    (lambda result: (result.fingerprint,), _in_order),
    (lambda result: (result.code,), _in_order),
]
