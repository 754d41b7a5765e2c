"""Declaring a command. Each one gets the common options, an example in its help, and the session.

@command(example="lockleaf forget ID")
@click.argument("id")
def forget(session: Session, id: str) -> None: ...
"""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from app.cli.session import DEFAULT_AGENT, Session

_LONGEST_LABEL = 200


class _LocalPath(click.Path):
    """Arguments are read as UTF-8, but a file's name must go back to the system as the bytes it came as."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":
            self.fail("is empty.", param, ctx)
        name = os.fsdecode(str(value).encode(errors="surrogateescape"))
        return Path(os.path.expanduser(name))  # noqa: PTH111 (never raises)


PATH = _LocalPath()
"""The type of any argument that names a file or folder. The command reports one that is missing."""


def into_session(ctx: click.Context, param: click.Parameter, value: Any) -> None:
    """The callback of an option that sets the session's attribute of the same name."""
    if isinstance(value, str) and not (
        value.strip() and len(value) <= _LONGEST_LABEL and value.isprintable()
    ):
        raise click.BadParameter(f"give 1 to {_LONGEST_LABEL} printable characters.")
    if value:
        setattr(ctx.ensure_object(Session), str(param.name), value)


def _common_options() -> list[click.Option]:
    def option(*names: str, **settings: Any) -> click.Option:
        return click.Option(names, expose_value=False, callback=into_session, **settings)

    return [
        option("--json", "as_json", is_flag=True, help="Print one JSON value."),
        option("--passphrase-file", type=PATH, metavar="FILE", help="Its first line is the passphrase."),
        option("--agent", metavar="NAME", help=f"Who is calling.  [default: {DEFAULT_AGENT}]"),
        option("--project", type=PATH, metavar="DIR", help="The project, if not the working directory's."),
        option("--run-id", "run", metavar="ID", help="The run whose graphs to use."),
    ]


class Command(click.Command):
    def __init__(self, *arguments: Any, example: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.example = example
        self.params += _common_options()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parses without quoting a stray argument in the error, as Click would: it may be a credential."""
        takes_more, ctx.allow_extra_args = ctx.allow_extra_args, True
        try:
            rest = super().parse_args(ctx, list(args))
        except click.NoSuchOption as error:
            is_whole = error.option_name in (argument.partition("=")[0] for argument in args)
            if is_whole and re.fullmatch(r"--?[a-z][a-z_-]{0,30}", error.option_name):
                raise
            ctx.fail("No such option. If that is text that starts with a dash, put `--` before it.")
        if rest and not takes_more and not ctx.resilient_parsing:
            ctx.fail("Too many arguments. Put quotes around text that has spaces.")
        return rest

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Example"):
            formatter.write("".join(f"  {line}\n" for line in self.example.splitlines()))


class Group(Command, click.Group):
    """A command whose subcommands are declared with `@command(..., parent=group)`."""


def command(
    name: str | None = None, *, example: str, parent: Group | None = None, **settings: Any
) -> Callable[[Callable[..., None]], Command]:
    def declare(function: Callable[..., None]) -> Command:
        declared = click.command(name, cls=Command, example=example, **settings)(click.pass_obj(function))
        if parent:
            parent.add_command(declared)
        return declared

    return declare


def group(name: str, summary: str, *, example: str) -> Group:
    return Group(name, help=summary, example=example, no_args_is_help=False)
