"""The files that memories were imported from. The vault keeps only a keyed hash of each one's name."""

from pathlib import Path

from vault.access.call import Call
from vault.features.files.places import File, Places
from vault.formats.folders import is_markdown
from vault.formats.worktree.git import Git, GitFailed


def import_keys(call: Call, file: File) -> list[str]:
    """What `Node.files` holds for this file: in its project's stores, and in the global one."""
    projects = call.graph.directory.members(file.project) if file.project else ()
    return [call.graph.ids.id_for("file", file.path, project) for project in (None, *projects)]


def imported_from(call: Call, places: Places, file: File) -> list[int]:
    own, *shared = import_keys(call, file)
    keys = call.graph.nodes.keys_with("file", own, places.stores(file.project))
    for key in shared:
        keys += call.graph.nodes.keys_with("file", key, places.stores(None))
    return keys


def importable_files(call: Call) -> list[File]:
    """The notes in the folders of projects that have imported any. Outside a transaction, since git runs."""
    with call.db.reading():
        places = Places(call)
        projects = {places.project_of(space) for space in call.graph.paths.spaces_with_imports()}
    return sorted(
        {
            File(path, project)
            for root, project in places.roots.items()
            if projects & {project, None}
            for path in _notes_in(Path(root))
        }
    )


def _notes_in(top: Path) -> list[str]:
    # Those at the top too, since `CLAUDE.local.md` and the like are ignored by git.
    paths = [path.name for path in top.glob("*")]
    try:
        paths += Git(top).fields("ls-files", "--cached", "--others", "--exclude-standard", "--", "*.m*")
    except GitFailed:
        # A marked folder, which is no repository.
        paths += [path.relative_to(top).as_posix() for path in top.glob("*/*.m*")]
    return [path for path in paths if path.isprintable() and is_markdown(Path(path))]
