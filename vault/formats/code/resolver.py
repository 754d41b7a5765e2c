"""Follows a name to its definition. A name that could mean two things, or an unknown one, means nothing."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from vault.formats.code.scopes import (
    INSTANCE,
    ITEM,
    MANY,
    RESULT,
    STEPS,
    SUPER,
    WHOLE,
    Binding,
    Reference,
    Scope,
    Variable,
    Weight,
)

if TYPE_CHECKING:
    from vault.formats.code.languages.reader import Reader

_LONGEST_CHAIN = 60
_MOST_SEARCHES = 5_000
"""For one name. Modules that all import each other's wildcards have too many routes to try."""


class Miss(Enum):
    ABSENT = "nothing here has the name, so the search goes on"
    UNSURE = "something may have it, so the search ends"


@dataclass(frozen=True)
class Instance:
    of: Scope


@dataclass(frozen=True)
class Container:
    item: "Found"


Found = Scope | Instance | Container | Miss


class Resolver:
    def __init__(self, reader: "Reader") -> None:
        self._reader = reader
        self._open: set[tuple[Scope | Variable, str]] = set()
        self._searches = 0
        self._wildcard_sources: dict[Reference, Found] = {}

    def definition(self, binding: Binding) -> Scope | None:
        if not self._open:
            self._searches = 0
        found = self._follow(binding)
        if isinstance(found, Scope) and found.exports and WHOLE in found.exports.names:
            found = self._own(found.exports, WHOLE)
        return found if isinstance(found, Scope) else None

    def _follow(self, binding: Binding) -> Found:
        if isinstance(binding, Scope):
            return self._step(binding, RESULT) if binding.is_getter else binding
        if isinstance(binding, Variable):
            held = self._once(binding, "", lambda: self._held(binding))
            return Miss.UNSURE if held is Miss.ABSENT else held
        path = binding.path
        found: Found
        if binding.module is not None:
            found = self._reader.locate(binding.scope, binding.module) or Miss.UNSURE
        elif path:
            found, path = self._look_up(binding), path[1:]
        else:
            return Miss.UNSURE
        for position, name in enumerate(path, 1):
            if isinstance(found, Miss):
                return Miss.UNSURE
            if name in STEPS:
                found = self._step(found, name)
            elif isinstance(found, Container):
                return Miss.UNSURE
            else:
                scope = found.of if isinstance(found, Instance) else found
                found = self._module_first(scope, name, path[position:]) or self._member(scope, name)
        return found

    def _held(self, variable: Variable) -> Found:
        held = self._follow(variable.value) if variable.value else Miss.UNSURE
        initial = self._follow(variable.initial) if variable.initial else Miss.UNSURE
        is_function = isinstance(initial, Scope) and initial.kind == "function"
        return initial if is_function or isinstance(held, Miss) else held

    def _step(self, found: Found, step: str) -> Found:
        if step == MANY:
            return Container(found)
        if step == ITEM:
            return found.item if isinstance(found, Container) else Miss.UNSURE
        if not isinstance(found, Scope):
            # A type's alias may stand for a value of it already.
            return found if step == INSTANCE else Miss.UNSURE
        symbol = self.definition(found) if found.exports else found
        if symbol and symbol.kind == "class":
            return Instance(symbol)
        if symbol and symbol.results and step == RESULT:
            return _agreed(map(self._follow, symbol.results))
        return Miss.UNSURE

    def _module_first(self, scope: Scope, name: str, rest: tuple[str, ...]) -> Scope | None:
        is_qualifier = rest and rest[0] not in STEPS
        return scope.submodules.get(name) if is_qualifier and self._reader.has_module_namespace else None

    def _look_up(self, reference: Reference) -> Found:
        name = reference.path[0]
        scope: Scope | None = reference.scope
        while scope:
            module = self._module_first(scope, name, reference.path[1:])
            if (found := module or self._own(scope, name, reference.at)) is not Miss.ABSENT:
                return found
            scope = scope.parent
        return self._reader.outermost(reference.scope, name) or Miss.UNSURE

    def _member(self, scope: Scope, name: str) -> Found:
        if name == SUPER:
            return Scope(scope.file, "class", bases=scope.bases)
        found = self._own(scope.exports or scope, name)
        if found is not Miss.ABSENT:
            return found
        if scope.exports and WHOLE in scope.exports.names:
            return self._once(scope, name, lambda: self._member_of(self.definition(scope), name))
        return scope.submodules.get(name) or self._once(scope, name, lambda: self._inherited(scope, name))

    def _member_of(self, scope: Scope | None, name: str) -> Found:
        return self._member(scope, name) if scope else Miss.UNSURE

    def _inherited(self, scope: Scope, name: str) -> Found:
        bases = [self.definition(base) for base in scope.bases]
        if self._reader.has_ordered_bases and bases and bases[0] and name in bases[0].names:
            return self._own(bases[0], name)
        return _agreed(self._member_of(base, name) for base in bases)

    def _own(self, scope: Scope, name: str, at: int | None = None) -> Found:
        bindings = _in_force(scope.names[name], at) if name in scope.names else []
        if bindings and all(isinstance(binding, Variable) for binding in bindings):
            return _agreed(map(self._follow, bindings))
        if bindings:
            return self._once(scope, name, lambda: _agreed(map(self._follow, bindings)))
        if name in scope.submodules and self._reader.has_module_namespace:
            return scope.submodules[name]
        if not scope.wildcards:
            return Miss.ABSENT
        return self._once(scope, name, lambda: _agreed(self._offers(scope, name)))

    def _offers(self, scope: Scope, name: str) -> Iterable[Found]:
        for wildcard in scope.wildcards:
            if wildcard not in self._wildcard_sources:
                self._wildcard_sources[wildcard] = Miss.UNSURE
                self._wildcard_sources[wildcard] = self._follow(wildcard)
            source = self._wildcard_sources[wildcard]
            if not isinstance(source, Scope):
                if self._reader.wildcards_overwrite:
                    yield Miss.UNSURE
            elif self._reader.passes_wildcard(source, name, scope):
                yield self._own(source.exports or source, name)

    def _once(self, scope: Scope | Variable, name: str, search: Callable[[], Found]) -> Found:
        """Ends circular imports, inheritance and assignments."""
        if (scope, name) in self._open:
            return Miss.ABSENT
        self._searches += 1
        if len(self._open) > _LONGEST_CHAIN or self._searches > _MOST_SEARCHES:
            return Miss.UNSURE
        self._open.add((scope, name))
        try:
            return search()
        finally:
            self._open.remove((scope, name))


def _in_force(bindings: list[Binding], at: int | None) -> list[Binding]:
    weighed: dict[tuple[int, Weight], list[Binding]] = {}
    for each in bindings:
        since, weight = (each.since, each.weight) if isinstance(each, Variable) else (0, Weight.ASSIGNED)
        if at is None or since <= at:
            weighed.setdefault((since, weight), []).append(each)
    return weighed[max(weighed)] if weighed else []


def _agreed(candidates: Iterable[Found]) -> Found:
    agreed: Found = Miss.ABSENT
    for candidate in candidates:
        if candidate is Miss.UNSURE or (Miss.ABSENT not in (agreed, candidate) and candidate != agreed):
            return Miss.UNSURE
        if candidate is not Miss.ABSENT:
            agreed = candidate
    return agreed
