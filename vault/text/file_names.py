"""One spelling for a file's path, and the paths that a text names."""

import posixpath
import re
from itertools import islice
from urllib.parse import unquote

from vault.operations.ingest import PREFIX

_LONGEST = 1000
_MOST_TRIED, _MOST_NAMED = 200, 20
_FILE_URI = re.compile(r"file:(?://(?:localhost)?)?(?=/)", re.IGNORECASE)
_PLACE_IN_FILE = re.compile(r"::.*|(?::\d+){1,2}(?:-\d+)?$|#[\w-]+$")
_CONTROL = re.compile(r"[\x00-\x1f]")
_WORD = re.compile(r"[^\s`'\"\u2018\u2019\u201c\u201d()\[\]<>,;|=]+")
_MAY_NAME = re.compile(r"\.[A-Za-z]|file\b")
_IN_A_FOLDER = re.compile(r"(?!www\.|[\w.-]+\.(?:com|org|net|io|dev)/)[^:*?{}$]*/[\w.@+%-]*\.[A-Za-z]\w{0,7}")
# Without a folder, only the ending tells `setup.py` from `self.clock` or `example.com`.
_ALONE = re.compile(
    r"(?!(?i:node|next|nuxt|vue|react|express|three|d3|chart|nest|ember|angular)\.js$)\w[\w.@+-]*\."
    r"(?:pyi?|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|swift|[ch](?:pp)?|cc|sh|sql|vue|svelte|html|[st]?css"
    r"|md[cx]?|rst|txt|json|ya?ml|toml|ini|cfg|conf|xml|csv|proto|tf|gradle)"
    r"|(?:Make|Docker|Just|Gem|Proc|Jenkins)file|go\.mod|(?:Cargo|yarn|poetry|uv)\.lock"
    r"|\.(?:env(?:\.\w+)?|\w+ignore|\w+rc|\w+rules|editorconfig)"
)


def spelled(name: str) -> str | None:
    """The path in a name such as `./a/b.py:12`, `a\\b.py`, `code:a/b.py::f` or `file:///a/b.py`."""
    name = name.strip().removeprefix(PREFIX)
    if uri := _FILE_URI.match(name):
        name = unquote(name[uri.end() :])
    if len(name) > _LONGEST or "://" in name or _CONTROL.search(name):
        return None
    path = posixpath.normpath(_PLACE_IN_FILE.sub("", name).replace("\\", "/"))
    return path if path.strip("./") else None


def as_file(name: str) -> str | None:
    """`spelled`, if the name looks like a file's."""
    path = spelled(name) if name.startswith(PREFIX) or _MAY_NAME.search(name) else None
    if path is None or name.startswith(PREFIX):
        return path
    is_phrase = " " in path.partition("/")[0]
    fits = _IN_A_FOLDER.fullmatch(path) or _ALONE.fullmatch(posixpath.basename(path))
    return path if fits and not is_phrase else None


def named_in(text: str) -> list[str]:
    """The first files that prose names."""
    if not _MAY_NAME.search(text):
        return []
    words = (word.rstrip(".:!?*").lstrip("@*") for word in _WORD.findall(text) if _MAY_NAME.search(word))
    return list(dict.fromkeys(islice(filter(None, map(as_file, islice(words, _MOST_TRIED))), _MOST_NAMED)))
