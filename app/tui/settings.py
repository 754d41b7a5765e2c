"""How the app looks and when it locks. These files are not encrypted, so nothing from the vault goes in."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from platformdirs import user_config_dir

from app.text_files import read_text
from themes.builtin import DARK, PALETTES
from themes.custom import BadEntry, custom_palette, short_name
from themes.palette import Palette
from vault.errors import Invalid, Unavailable, VaultError
from vault.files import write_atomically
from vault.formats.yaml_file import YamlDocument, read_yaml

THEME, LOCK_AFTER = "theme", "lock_after_minutes"
_LONGEST_MINUTES = 7 * 24 * 60
# To YAML a bare hex colour is a comment, but people write it all the same.
_BARE_COLOUR = re.compile(r"^([ \t]*[\w-]+[ \t]*:[ \t]+)(#[0-9a-fA-F]{3,8})\b", re.MULTILINE)


@dataclass
class Settings:
    folder: Path
    theme: str = DARK.name
    lock_after_minutes: float = 15
    """0 is never."""
    palettes: list[Palette] = field(default_factory=lambda: list(PALETTES))
    problems: list[VaultError] = field(default_factory=list)
    """What was wrong in the files. Each fault leaves a default in place, and the app opens anyway."""

    @classmethod
    def load(cls) -> "Settings":
        settings = cls(Path(user_config_dir("lockleaf")))
        try:
            for path in sorted((settings.folder / "themes").glob("*")):
                if path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith("."):
                    settings._add_theme(path)
            for document in read_yaml(settings._text(), str(settings.file)):
                settings._apply(document)
        except VaultError as error:
            settings.problems.append(error)
        except OSError as error:
            settings.problems.append(Unavailable(f"cannot read {settings.folder} ({error.strerror})"))
        return settings

    @property
    def file(self) -> Path:
        return self.folder / "settings.yaml"

    def remember(self, key: str, value: str | float) -> None:
        """Saves one setting. Only its line changes, so the person's comments stay."""
        line = yaml.safe_dump({key: value}, allow_unicode=True, width=10_000).strip()
        old_line = re.compile(rf"^{key.replace('_', '[_-]')}[ \t]*:[^\r\n]*", re.MULTILINE | re.IGNORECASE)
        try:
            text = self._text()
            if old_line.search(text):
                text = old_line.sub(lambda _: line, text)
            else:
                text = f"{text.rstrip()}\n{line}\n".lstrip("\n")
            read_yaml(text, str(self.file))
            self.folder.mkdir(parents=True, exist_ok=True)
            # Resolved, since a dotfile manager may have put a link here.
            write_atomically(self.file.resolve(), text.encode())
        except OSError as error:
            raise Unavailable(f"cannot save {self.file} ({error.strerror}); check its permissions") from None

    def _text(self) -> str:
        return read_text(self.file) if self.file.exists() else ""

    def _add_theme(self, path: Path) -> None:
        try:
            if self._theme_named(path.stem):
                raise Invalid(f"{path}: there is a theme of that name already; rename the file")
            self.palettes.append(read_theme(path))
        except VaultError as error:
            self.problems.append(error)

    def _theme_named(self, name: str) -> str | None:
        return next((each.name for each in self.palettes if short_name(each.name) == short_name(name)), None)

    def _apply(self, document: YamlDocument) -> None:
        for key, value in document.data.items():
            try:
                self._set(str(key).lower().replace("-", "_"), value)
            except Invalid as error:
                self.problems.append(Invalid(f"{document.place([key])}: {key} {error.message}"))

    def _set(self, key: str, value: object) -> None:
        if key == LOCK_AFTER:
            self.lock_after_minutes = minutes(value)
        elif key != THEME:
            raise Invalid(f"is no setting; use {THEME} or {LOCK_AFTER}")
        elif name := self._theme_named(str(value)):
            self.theme = name
        else:
            raise Invalid(f"must be one of {', '.join(short_name(each.name) for each in self.palettes)}")


def minutes(value: object) -> float:
    written = str(value).strip().lower()
    if written in ("never", "off", "false"):
        return 0
    found = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) *(?:m|mins?|minutes?)?", written)
    number = float(found[1]) if found else -1
    if number != 0 and not 1 <= number <= _LONGEST_MINUTES:
        raise Invalid(f"must be a number of minutes from 1 to {_LONGEST_MINUTES}, or 0 for never")
    return int(number) if number == int(number) else number


def read_theme(path: Path) -> Palette:
    documents = read_yaml(_BARE_COLOUR.sub(r'\1"\2"', read_text(path).replace("\r\n", "\n")), str(path))
    if len(documents) != 1:
        raise Invalid(f"{path}: must hold one theme, as lines like `primary: teal`")
    try:
        return custom_palette(path.stem, documents[0].data)
    except BadEntry as bad:
        raise Invalid(f"{documents[0].place([bad.key])}: {bad.key} {bad}") from None
