"""The `prognoscope` command. Each command's module is imported only when it is asked for."""

import importlib
from typing import Any

import click

import core
from cli.output import refuse
from core.problems import problems_of

COMMANDS = ("inspect", "train", "assess", "predict", "validate", "report", "models")


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        return getattr(importlib.import_module(f"cli.{name}"), name) if name in COMMANDS else None

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            refuse(problems_of(error), context)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(core.__version__, prog_name="Prognoscope")
def commands() -> None:
    """Train, validate and use clinical prediction models. With no command, open the window."""
