"""The files that one node concerns, so that a file can be reached from anything."""

from itertools import islice

from vault.access.call import Call
from vault.features.files.imported import import_keys, importable_files
from vault.features.files.listing import files_holding, listed
from vault.features.files.places import File, Places
from vault.features.rules.globs import matches
from vault.features.runs.findings.fields import FOUND_IN
from vault.graph.paths import paths_of
from vault.model.graph import Node
from vault.model.vocabulary import NodeType
from vault.operations.files import Files, FilesOf, ListedFile

_MOST = 500


def files_of(call: Call, request: FilesOf) -> Files:
    with call.db.reading():
        node = call.gate.require(call.gate.find(request.node, sessions=True), as_use=False)
    notes = importable_files(call) if node.files or node.paths else []
    with call.db.reading():
        places = Places(call)
        project = places.project_of(node.space)
        _, paths, bare = paths_of(node)
        files = [places.file(path, project) for path in (*paths, *_linked_paths(call, node))]
        files += [file for name in bare for file in places.called(name, project) or [File(name, project)]]
        files += [
            note
            for note in notes
            if project in (None, note.project) and set(import_keys(call, note)) & set(node.files)
        ]
        rows = {
            file: listed(call, places, file, is_note=file in notes) or ListedFile(**dict(places.ref(file)))
            for file in files[:_MOST]
        }
        if node.paths:
            governed = (
                (file, row)
                for file in files_holding(call, places, [], notes)
                if project in (None, file.project) and matches(node.paths, file.path)
                if (row := listed(call, places, file, is_note=file in notes))
            )
            rows |= islice(governed, _MOST)
    return Files(files=list(rows.values()))


def _linked_paths(call: Call, node: Node) -> list[str]:
    """Those of the code that a memory is linked to, or of what a finding was found in."""
    if node.head or node.type not in (NodeType.FACT, NodeType.FINDING):
        return []
    edges = [edge for edge in call.graph.edges.touching([node.key], "outbound") if edge.is_valid(call.now)]
    keys = [edge.target_key for edge in edges if node.type is NodeType.FACT or edge.type == FOUND_IN]
    names = [each for each in call.graph.nodes.by_keys(keys) if paths_of(each)[0] in ("code", "name")]
    return [path for name in call.gate.admit(names, as_use=False) for path in paths_of(name)[1]]
