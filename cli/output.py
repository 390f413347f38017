"""What every command shares: its two common options, and how it answers, refuses and waits."""

import functools
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import click

from cli.text import as_text, printable
from core.blocks import Block
from core.problems import Problem, refusal
from core.progress import Report
from models_store.location import default_store_path

REFUSED = 2
ROWS_IN_JSON = 1000
# A problem's field is its option's name, but for these.
OPTION_OF_FIELD = {
    "horizons": "horizon",
    "predictors": "predictor",
    "states": "state",
    "arrows": "arrow",
    "first": "first_state",
}


@dataclass(frozen=True)
class Answer:
    json: Any
    blocks: Sequence[Block]


def answering(command: Callable[..., Answer]) -> Callable[..., None]:
    """Give a command `--store` and `--json`, and print what it returns."""

    @click.option(
        "--store",
        "store_path",
        type=click.Path(dir_okay=False, path_type=Path),
        default=default_store_path,
        help="The model store; by default your own.",
    )
    @click.option("--json", "as_json", is_flag=True, help="Answer in JSON.")
    @functools.wraps(command)
    def run(as_json: bool, **arguments: Any) -> None:
        context = click.get_current_context()
        options = {option for parameter in context.command.params for option in parameter.opts}
        context.meta.update(json=as_json, options=options)
        answer = command(**arguments)
        click.echo(
            json.dumps(answer.json, indent=2, allow_nan=False)
            if as_json
            else as_text(answer.blocks)
        )

    return run


def refuse(problems: Sequence[Problem], context: click.Context) -> NoReturn:
    for problem in problems:
        click.echo(printable(f"Error: {with_option(problem, context)}"), err=True)
    if context.meta.get("json"):
        click.echo(json.dumps({"problems": problems_json(problems)}, indent=2))
    context.exit(REFUSED)


def with_option(problem: Problem, context: click.Context) -> str:
    """The problem, and the option of this command that settles it."""
    field = problem.field or ""
    option = f"--{OPTION_OF_FIELD.get(field, field)}".replace("_", "-")
    return f"{problem} ({option})" if option in context.meta.get("options", ()) else str(problem)


def problems_json(problems: Sequence[Problem]) -> list[dict[str, Any]]:
    return [
        {
            "severity": problem.severity,
            "message": with_option(problem, click.get_current_context()),
            "column": problem.column,
            "rows": list(problem.rows[:ROWS_IN_JSON]),
        }
        for problem in problems
    ]


@contextmanager
def progress_bar() -> Iterator[Report]:
    """On standard error: a bar on a terminal, and otherwise a line for each stage."""
    stages: list[str] = []
    on_terminal = sys.stderr.isatty()
    with click.progressbar(
        range(1000),
        file=sys.stderr,
        hidden=not on_terminal,
        item_show_func=lambda _: stages[-1] if stages else "",
    ) as bar:

        def report(share: float, stage: str) -> None:
            if stage not in stages:
                stages.append(stage)
                if not on_terminal:
                    click.echo(f"{share:4.0%} {stage}", err=True)
            bar.update(int(share * 1000) - bar.pos)

        yield report
        bar.update(1000 - bar.pos)


def spare(out: Path, *inputs: str | Path) -> None:
    """Refuse to write a result over a file that it is made from."""
    if out.exists() and any(Path(each).exists() and out.samefile(each) for each in inputs):
        raise refusal(f'Writing "{out}" would destroy an input.', "Name another file.", field="out")
