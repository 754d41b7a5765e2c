"""Reads a sync URL, and for S3 the keys from where AWS's own tools keep them."""

import configparser
import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from vault.errors import Invalid
from vault.home import Home
from vault.model.sync import Destination

_SETTINGS = {
    "access_key_id": (["AWS_ACCESS_KEY_ID"], "aws_access_key_id"),
    "secret_access_key": (["AWS_SECRET_ACCESS_KEY"], "aws_secret_access_key"),
    "session_token": (["AWS_SESSION_TOKEN"], "aws_session_token"),
    "region": (["AWS_REGION", "AWS_DEFAULT_REGION"], "region"),
    "endpoint": (["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"], "endpoint_url"),
}
_KEYS = ("access_key_id", "secret_access_key", "session_token")


def destination_at(url: str, home: Home) -> Destination:
    scheme, is_url, rest = url.strip().partition("://")
    if is_url and scheme.lower() == "s3":
        if "@" in rest or not rest.strip("/"):
            raise Invalid("URL: give s3://BUCKET/PREFIX, and the keys in the environment or an AWS profile")
        return Destination(url=f"s3://{rest.strip('/')}", access=_access())
    if not url.strip() or (is_url and scheme.lower() != "file"):
        raise Invalid("URL: must be a folder, or s3://BUCKET/PREFIX")
    folder = Path(os.path.expanduser(unquote(urlsplit(url).path) if is_url else url)).resolve()  # noqa: PTH111
    if folder.is_relative_to(home.root):
        raise Invalid("URL: is inside the vault's own folder; name one that other machines can reach")
    return Destination(url=str(folder))


def make_folder(destination: Destination) -> None:
    if destination.url.startswith("s3://"):
        return
    try:
        Path(destination.url).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Invalid(
            f"URL: cannot make the folder {destination.url} ({error.strerror}); name another"
        ) from None


def _access() -> dict[str, str]:
    profile = _profile(os.environ.get("AWS_PROFILE") or "default")
    has_own_keys = bool(os.environ.get("AWS_ACCESS_KEY_ID"))
    access = {}
    for name, (variables, option) in _SETTINGS.items():
        fallback = None if has_own_keys and name in _KEYS else profile.get(option)
        if value := next(filter(None, map(os.environ.get, variables)), fallback):
            access[name] = value.strip()
    return access


def _profile(name: str) -> dict[str, str]:
    files = [
        os.environ.get("AWS_CONFIG_FILE") or Path.home() / ".aws/config",
        os.environ.get("AWS_SHARED_CREDENTIALS_FILE") or Path.home() / ".aws/credentials",
    ]
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read(files, encoding="utf-8-sig")
    except (configparser.Error, UnicodeError):
        raise Invalid(f"{files[0]} or {files[1]} is not an INI file in UTF-8; mend it") from None
    sections = [parser[section] for section in (f"profile {name}", name) if parser.has_section(section)]
    return {option: value for section in sections for option, value in section.items()}
