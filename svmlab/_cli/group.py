"""A command group whose every complaint is one sentence."""

import errno
import re
from typing import Any

import click

from svmlab._course.errors import CourseError, suggestion


class Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order of use, not of the alphabet."""
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name in self.commands or name.startswith("-") or ctx.resilient_parsing:
            return super().resolve_command(ctx, args)
        nested = [
            f"{ctx.command_path} {group.name} {name}"
            for group in self.commands.values()
            if isinstance(group, click.Group) and name in group.commands
        ]
        advice = f"did you mean {nested[0]}?" if nested else suggestion(name, self.commands)
        raise click.UsageError(f"{ctx.command_path} has no command {name!r}; {advice}")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            if example := _example(error):
                fault = error.format_message().rstrip(".")
                raise click.UsageError(f"{fault}: write it as in {example}") from error
            raise
        except CourseError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:  # Click ends quietly when the reader has gone
                raise
            raise click.ClickException(
                f"Cannot use {error.filename or 'a file'} ({error.strerror or error}): "
                "put that right and run the command again."
            ) from error


def _example(error: click.UsageError) -> str | None:
    """The first in the command's help, if a word is missing or left over. Click says no more."""
    if error.ctx is None or type(error) not in (click.MissingParameter, click.UsageError):
        return None
    match = re.search(r"^\s+(svmlab .*)", error.ctx.command.help or "", re.MULTILINE)
    return match[1] if match else None
