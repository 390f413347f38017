"""`prognoscope train`: a subcommand for each study, made from what the study declares."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from cli import options
from cli.models import model_json
from cli.output import Answer, answering, progress_bar
from core.blocks import Text
from core.pipeline import train_from_file
from core.report.measures import performance_table
from core.report.model_page import facts, left_out_table
from core.report.score_tab import points_table
from core.setup import Progression, Setup, Visits
from core.studies.catalogue import questions
from core.study import Question
from models_store.store import Store


def study_command(question: Question) -> click.Command:
    @options.with_options(
        options.STATES + options.STRUCTURE if question.takes_states else [],
        options.TIMING if question.takes_states else options.FOLLOW_UP,
        options.VISITS + options.LANDMARK if question.takes_visits else [],
        options.COHORT,
        options.TRAINING,
        [options.setting_option(setting) for setting in question.settings],
        options.SOURCE,
        options.READING,
        options.COLUMNS,
        options.ROWS,
    )
    @click.command(question.study, help=f"{question.title} {question.description}")
    @click.argument("file")
    @click.option("--name", required=True, help="A name that is in use gets a new version.")
    @click.option("--like", metavar="NAME", help="Start from the set-up of this stored model.")
    @click.option("--threads", type=click.IntRange(1), help="By default, one for each core.")
    @answering
    def command(
        file: str, like: str | None, threads: int | None, store_path: Path, **given: Any
    ) -> Answer:
        store = Store(store_path)
        store.check_can_save(given["name"])
        start = store.setup(store.find(like).id)[0] if like else Setup(question.study)
        if start.study != question.study:
            start = replace(start, study=question.study, settings={}, column_settings={})
        visits = (start.visits or Visits()) if question.takes_visits else None
        states = (start.progression or Progression()) if question.takes_states else None
        if bool(states) != bool(start.progression):
            start = replace(start, event_phrase="")
        start = replace(start, example=False, visits=visits, progression=states)
        setup = options.setup_from(start, given, question.settings)
        source = options.source_from(file, given)
        with progress_bar() as progress:
            training = train_from_file(source, setup, threads, progress)
        listing, model = store.save(training, source), training.model
        blocks = (
            Text(f'Stored "{listing.name}", version {listing.version}.'),
            *facts(model).blocks,
            performance_table(model.validation, model.setup),
            *([points_table(model.schema, model.score)] if model.score else []),
            *left_out_table(model.left_out),
            *(
                Text(str(p), "caution" if p.severity == "caution" else "plain")
                for p in model.problems
            ),
        )
        return Answer(model_json(listing, model), blocks)

    return command


train = click.Group(
    "train",
    [study_command(each) for each in questions()],
    help="Train, validate and store a model.",
)
