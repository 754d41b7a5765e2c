"""The entry point, and the one place where a failure becomes a message and an exit status.

No traceback is ever shown: an unforeseen exception's own message could quote a memory or a key.
"""

import os
import sys
import traceback
from importlib import import_module
from itertools import takewhile
from pathlib import Path

import click

from app.cli import streams
from app.cli.options import Group
from app.cli.registry import COMMANDS, SECTIONS
from app.cli.session import Session
from app.cli.tickets import StillPending
from vault.errors import Invalid, Unavailable, VaultError

DONE, FAILED, WRONG_USAGE = 0, 1, 2


class _LazyGroup(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            raise click.NoSuchCommand(args[0], possibilities=COMMANDS, ctx=ctx)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(10), _load(name).get_short_help_str(90)) for name in names])


def _load(name: str) -> click.Command:
    module, _, function = COMMANDS[name].partition(":")
    path = module if "." in module else f"app.cli.commands.{module}"
    command: click.Command = getattr(import_module(path), function)
    return command


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    example='lockleaf init\nlockleaf remember "Staging listens on port 8443"\nlockleaf recall "which port?"',
)
@click.version_option(package_name="lockleaf", message="lockleaf %(version)s")
@click.pass_context
def lockleaf(ctx: click.Context) -> None:
    """Shared memory for coding agents, in an encrypted vault where a person approves each secret read.

    With no command, it opens the terminal app. LOCKLEAF_HOME names the vault's folder.
    """
    if ctx.invoked_subcommand is None:
        from app.cli.commands.tui import open_app

        open_app(ctx.ensure_object(Session))


def run(arguments: list[str]) -> int:
    # Known before parsing, so that wrong usage is reported as JSON too.
    session = Session(as_json="--json" in takewhile(lambda argument: argument != "--", arguments))
    try:
        status = _dispatch(session, arguments)
        sys.stdout.flush()
    except OSError as error:
        streams.abandon_stdout()
        if not isinstance(error, BrokenPipeError):
            streams.tell(str(_refusal_for(error)))
        return FAILED
    except KeyboardInterrupt:
        return FAILED
    return status


def _dispatch(session: Session, arguments: list[str]) -> int:
    try:
        with session, lockleaf.make_context("lockleaf", arguments, obj=session) as ctx:
            lockleaf.invoke(ctx)
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "lockleaf"
        _report(session, Invalid(f"{error.format_message()} See `{path} --help`."))
        return WRONG_USAGE
    except BrokenPipeError:
        raise
    except (Exception, KeyboardInterrupt) as error:
        _report(session, _refusal_for(error))
        return FAILED
    return DONE


def _refusal_for(error: BaseException) -> VaultError:
    if isinstance(error, VaultError):
        return error
    if isinstance(error, KeyboardInterrupt | EOFError | click.Abort):
        return Unavailable("interrupted before it finished")
    if isinstance(error, click.ClickException):
        return Invalid(error.format_message())
    if isinstance(error, OSError) and error.strerror:
        return Unavailable(f"cannot use {error.filename or 'a file or stream'} ({error.strerror})")
    place = traceback.extract_tb(error.__traceback__)[-1]
    return Unavailable(
        f"a fault in Lockleaf stopped this command ({type(error).__name__} at "
        f"{Path(place.filename).name}:{place.lineno}); please report it"
    )


def _report(session: Session, error: VaultError) -> None:
    streams.tell(str(error))
    if session.as_json and not session.has_printed:
        ticket = {"ticket": error.ticket} if isinstance(error, StillPending) else {}
        streams.print_json({"error": {"code": error.code, "message": error.message, **ticket}})


def main() -> None:
    streams.use_utf8()
    if shell := os.environ.get("_LOCKLEAF_COMPLETE"):
        from click.shell_completion import shell_complete

        sys.exit(shell_complete(lockleaf, {}, "lockleaf", "_LOCKLEAF_COMPLETE", shell))
    sys.exit(run([os.fsencode(argument).decode(errors="surrogateescape") for argument in sys.argv[1:]]))
