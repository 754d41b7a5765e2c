"""Facts follow their file. One that has left it leaves recall as a superseded one does, and is not erased."""

import re
from contextlib import suppress
from difflib import SequenceMatcher
from heapq import nlargest

from vault.access.call import Call
from vault.access.scope import check_write, stores_written_to
from vault.features.importing.journal import Step, record
from vault.features.memory.remember import ScreenedNote, supersede
from vault.graph.identity import identity_of
from vault.model.graph import Content, Node, Space
from vault.operations.importing import NewFact, Retired, Settled, SettleRequest

COMPARED_LENGTH = 1000
_LEAST_LIKENESS = 0.5


class Rehearsed(Exception):
    """Rolls a dry run back."""


class FollowedFile:
    def __init__(self, call: Call, space: Space, place: str, steps: list[Step]) -> None:
        self._call, self._space, self._steps = call, space, steps
        # In the global store, each project's `AGENTS.md` is another file.
        is_shared = space.project is None and not place.startswith(("/", "~/"))
        self.key = call.graph.ids.id_for("file", place, call.caller.project_id if is_shared else None)

    def facts(self) -> list[Node]:
        graph = self._call.graph
        keys = graph.nodes.keys_with("file", self.key, graph.one_store(self._space))
        return list(filter(self._call.gate.may_read, graph.nodes.by_keys(sorted(keys))))

    def saying(self, content: Content) -> list[Node]:
        """Every generation of the fact with these words."""
        graph, identity = (
            self._call.graph,
            identity_of(
                Node(
                    id="",
                    space="",
                    author="",
                    created_at=self._call.now,
                    text=content.text,
                    about=content.about,
                )
            ),
        )
        found: list[Node] = []

        def collect(node: Node) -> bool:
            found.append(node)
            return False

        for space_id in graph.one_store(self._space):
            graph.find_generation(space_id, identity, collect)
        return list(filter(self._call.gate.may_match, found))

    def join(self, node: Node) -> Node:
        self._steps.append(Step("joined", node.id, self.key))
        return self._call.write.update(node, "imported", files=sorted({*node.files, self.key}))

    def leave(self, node: Node) -> Node:
        check_write(self._call, self._call.graph.spaces[node.space], node.id)
        self._steps.append(Step("left", node.id, self.key))
        return self._call.write.update(node, "imported", files=[f for f in node.files if f != self.key])

    def keep_rule(self, item: ScreenedNote, before: Node) -> None:
        """Follows the front matter. A repeat alone would only ever make a fact a rule."""
        if item.note.always != before.always and (item.note.always or before.files == [self.key]):
            self._steps.append(Step("switched", before.id))
            self._call.write.update(self._call.gate.find(before.id), "imported", always=item.note.always)

    def retire(self, old: Node, successor: Node | None) -> Retired | None:
        """None if it stays. A secret gives way only to a secret: the file is where it should not be."""
        call = self._call
        is_needed = old.sealed and not (successor and successor.sealed)
        if old.pinned or old.files or old.superseded_at or is_needed:
            return None
        text = call.gate.require(old, as_use=False).text
        self._steps.append(Step("retired", old.id))
        if successor:
            supersede(call, old, successor)
        else:
            call.write.update(old, "superseded", superseded_at=call.now)
        return Retired(id=old.id, text=text, by=successor.id if successor else None)


def settle(call: Call, request: SettleRequest) -> Settled:
    reply, steps = Settled(), list[Step]()
    with suppress(Rehearsed), call.db.transaction():
        for space in stores_written_to(call, request)[:1]:
            file, held = FollowedFile(call, space, request.file, steps), {*request.held, *request.elsewhere}
            gone = [node for node in file.facts() if node.id not in held]
            wordings = [(fact, _words(fact.text)) for fact in request.added] if gone else []
            for old in gone:
                call.db.give_way()
                new = _reworded(call.gate.redacted(old).text[:COMPARED_LENGTH], wordings)
                if request.dry_run:
                    # Its successor was rolled back, and a held write must not be asked for.
                    if old.files == [file.key] and not (old.pinned or old.superseded_at or old.sealed):
                        text = call.gate.require(old, as_use=False).text
                        reply.retired.append(Retired(id=old.id, text=text, by=new))
                elif retired := file.retire(file.leave(old), _current(call, new)):
                    reply.retired.append(retired)
        if request.dry_run:
            raise Rehearsed
        record(call, request.import_id, steps)
    return reply


def _current(call: Call, node_id: str | None) -> Node | None:
    node = call.graph.nodes.get(node_id) if node_id else None
    return node if node and not (node.superseded_at or node.session_id) and call.gate.may_read(node) else None


def _reworded(text: str, wordings: list[tuple[NewFact, set[str]]]) -> str | None:
    """The id of the new fact that is an edit of this text. It leaves recall either way."""
    words = _words(text)
    near = nlargest(5, wordings, key=lambda each: len(words & each[1]) / (len(words | each[1]) or 1))
    likeness, new_id = max(((_likeness(text, fact.text), fact.id) for fact, _ in near), default=(0, None))
    return new_id if likeness >= _LEAST_LIKENESS else None


def _likeness(old: str, new: str) -> float:
    """Of their words, apart from the headings that both begin with."""
    ends = (found.end() for found in re.finditer(r":\s| > ", old))
    start = max((end for end in ends if new.startswith(old[:end])), default=0)
    before, after = (re.findall(r"\w+", text[start:].lower()) for text in (old, new))
    return SequenceMatcher(None, before, after).ratio()


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
