"""What one command line asked for, and the connections that it opens. Each is made on first use."""

import secrets
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli import prompts, streams
from vault.errors import Invalid
from vault.home import Home

if TYPE_CHECKING:
    from app.client.connection import Client
    from app.client.reviewer import Reviewer
    from vault.crypto.keys import Keyring, Passphrase
    from vault.model.caller import Identity

DEFAULT_AGENT = "cli"


class Session(ExitStack):
    def __init__(self, as_json: bool = False) -> None:
        super().__init__()
        self.as_json = as_json
        self.passphrase_file: Path | None = None
        self.agent: str | None = None
        self.project: Path | None = None
        self.run: str | None = None
        self.ticket = secrets.token_hex(12)
        self.has_printed = False

    @cached_property
    def home(self) -> Home:
        return Home.from_environment()

    @cached_property
    def identity(self) -> "Identity":
        from vault.formats.checkout import find_checkout
        from vault.model.caller import Identity
        from vault.model.claims import folder_claim
        from vault.model.zones import own_zone

        try:
            checkout = find_checkout(self.project or Path.cwd(), named=self.project is not None)
        except FileNotFoundError:
            raise Invalid("the working directory is gone; change to another, or give --project") from None
        folder = None
        with suppress(FileNotFoundError):
            folder = folder_claim(Path.cwd())
        return Identity(
            agent=self.agent or DEFAULT_AGENT,
            checkout=checkout,
            run=self.run,
            folder=folder,
            ticket=self.ticket,
            zone=own_zone(),
        )

    @cached_property
    def passphrase(self) -> "Passphrase":
        """Reads the passphrase file, or asks."""
        from vault.crypto.keys import Passphrase

        return Passphrase(prompts.read_or_ask(self.passphrase_file, "passphrase", "--passphrase-file"))

    @cached_property
    def keyring(self) -> "Keyring":
        from vault.crypto.header_file import open_keyring, read_header

        # Nobody should type a passphrase only to hear that the vault is missing or damaged.
        read_header(self.home)
        return open_keyring(self.home, self.passphrase, streams.tell)

    @cached_property
    def client(self) -> "Client":
        """An agent's connection, or the reviewer's if a passphrase file was given. It never prompts."""
        if self.passphrase_file:
            return self.reviewer
        return self.enter_context(self._connect())

    @cached_property
    def reviewer(self) -> "Reviewer":
        from app.client.reviewer import Reviewer

        # Finds a locked vault before the passphrase is asked for.
        self._connect().close()
        return self.enter_context(Reviewer(self.home, self.identity, self.keyring.reviewer))

    def _connect(self) -> "Client":
        from app.admin.on_demand import open_client

        # A person at a terminal reads the error itself.
        client = open_client(self.home, self.identity, announce=not sys.stderr.isatty())
        if client.version_mismatch:
            streams.warn(client.version_mismatch)
        return client

    def print(self, value: Any, text: str | Callable[[], str]) -> None:
        """The command's one result: `value` (JSON, or a model) under --json, and else `text`."""
        self.has_printed = True
        if self.as_json:
            from pydantic_core import to_jsonable_python

            streams.print_json(to_jsonable_python(value))
        elif readable := text() if callable(text) else text:
            streams.print_text(readable)

    def fail(self) -> None:
        """Exit status 1, for a command whose result has already said what went wrong."""
        raise click.exceptions.Exit(1)
