"""A model's page: its facts in plain words, then the study's analyses."""

from datetime import date

from core.blocks import Block, Facts, Section, Table, Text
from core.entry import seen_range
from core.model import ExternalValidation, TrainedModel
from core.report.choices import eligibility, outcome_definition, reading_choices, settings_chosen
from core.report.measures import calibration_in_words, ranking_in_words
from core.report.wording import (
    competing_phrase,
    duration,
    event_phrase,
    landmark_note,
    listed,
    percent,
    rounded_down,
    with_interval,
    within,
)

OVERVIEW = "Overview"
MOST_NAMED = 100
MOST_IN_HISTORY = 3  # so that the facts keep to one page
INTENDED_USE = (
    "The model supports clinical judgement and does not replace it. It is not a certified medical "
    "device, and it says nothing about the effect of any treatment."
)


def model_page(
    model: TrainedModel,
    findings: tuple[Section, ...] = (),
    validations: tuple[ExternalValidation, ...] = (),
) -> tuple[Section, ...]:
    """Sections of the same title become one."""
    tabs: dict[str, tuple[Block, ...]] = {}
    later = (
        Section(
            f"Validation {number}",
            (
                Text(f'On "{each.file}", {_day(each.date)}.', "muted"),
                *each.section.blocks,
                *each.findings,
            ),
        )
        for number, each in enumerate(validations, 1)
    )
    closing = Section(
        OVERVIEW,
        (*_score(model), *_history(validations, model), Text(INTENDED_USE, "muted")),
    )
    for section in (facts(model), *model.sections, *findings, closing, *later, _recipe(model)):
        tabs[section.title] = (*tabs.get(section.title, ()), *section.blocks)
    return tuple(Section(title, blocks) for title, blocks in tabs.items() if blocks)


def question(model: TrainedModel) -> str:
    phrase = event_phrase(model.setup)
    return (
        f"{phrase[:1].upper()}{phrase[1:]} "
        f"{within(duration(model.horizons[0], model.setup), model.setup)}"
    )


def headline(model: TrainedModel) -> str:
    concordance = model.validation.estimate("harrell_c")
    return "C not estimable" if concordance.value is None else f"C {with_interval(concordance)}"


def facts(model: TrainedModel) -> Section:
    setup, (patients, events), horizon = model.setup, model.trained_on, model.horizons[0]
    times = listed([duration(each, setup) for each in model.horizons]).replace(" and ", " or ")
    overall = percent(model.cohort_risk[model.times.searchsorted(horizon)])
    example = Text("Trained on an example cohort. Not for clinical use.", "caution")
    origin = f'"{model.recalibrated_from}". It ranks patients as that model does.'
    competing = f"Patients who {competing_phrase(setup)} first count as not having the event."
    share = f"share of similar patients who {event_phrase(setup)} {within(times, setup)}."
    predicts = f"The {share}"
    if setup.progression:
        predicts = f"The chance of each state over time. The figures below are for the {share}"
    entries = (
        ("What it predicts", predicts),
        *([("Competing event", competing)] if setup.outcome.competing else []),
        ("For whom", setup.population or "Not stated. Use it only for patients like the cohort's."),
        (
            "When to use it",
            f"{_sentence(setup.moment)} {landmark_note(setup)}".strip()
            or "When follow-up would start.",
        ),
        ("From what", _sentence(listed([variable.label for variable in model.schema.variables]))),
        *([("Made from", origin)] if model.recalibrated_from else []),
        (
            "Recalibrated on" if model.recalibrated_from else "Trained on",
            f"{patients:,} patients, of whom {events:,} {event_phrase(setup)}. "
            f"Their risk {within(duration(horizon, setup), setup)} was {overall}.",
        ),
        ("How it was tested", f"By {model.validation.description}."),
        ("How well it ranks", ranking_in_words(model.validation)),
        ("How right the risks are", calibration_in_words(model.validation, horizon)),
        (
            "When not to use it",
            f"Past {duration(rounded_down(model.longest_horizon), setup)}; for patients or "
            "values unlike the "
            "cohort's; or in another hospital before it has been validated there.",
        ),
    )
    sheet = Facts("This model", entries)
    return Section(OVERVIEW, (example, sheet) if setup.example else (sheet,))


def _score(model: TrainedModel) -> tuple[Text, ...]:
    if (score := model.score) is None:
        return ()
    groups = zip(score.groups, score.group_totals(), strict=True)
    text = f"{listed([f'{name} risk is {totals}' for name, totals in groups])} points."
    text += f" The score's own C is {with_interval(score.performance[0])}"
    if score.apparent:
        text += ". It was edited, so that figure is apparent: validate it on other patients."
        return (Text(text, "caution", "Points score"),)
    return (Text(f"{text}, on unseen patients.", "plain", "Points score"),)


def _history(validations: tuple[ExternalValidation, ...], model: TrainedModel) -> tuple[Table, ...]:
    rows = tuple(
        (
            f"{number}. {each.file}",
            _day(each.date),
            f"{each.validation.patients:,}",
            with_interval(each.validation.estimate("harrell_c")),
            with_interval(each.validation.estimate("observed_expected", model.horizons[0])),
        )
        for number, each in enumerate(validations, 1)
    )[-MOST_IN_HISTORY:]
    columns = ("Cohort", "Date", "Patients", "Harrell's C", "Observed / expected")
    reading = "The latest checks of this model, unchanged, on other cohorts."
    return (Table("Later validations", reading, columns, rows),) if rows else ()


def _recipe(model: TrainedModel) -> Section:
    versions = ", ".join(f"{name} {version}" for name, version in model.software.items())
    entries = (
        ("Learner", model.learner),
        *((title, _sentence(words)) for title, words in model.settings.items()),
        ("Outcome", outcome_definition(model.setup)),
        ("Patients", eligibility(model.setup)),
        ("Reading", _sentence(reading_choices(model.setup.reading))),
        ("Validation", _sentence(model.validation.description)),
        (
            "Advanced settings",
            settings_chosen(model.setup),
        ),
        ("Effort", model.setup.effort.capitalize()),
        ("Seed", str(model.setup.seed)),
        ("Software", versions),
    )
    predictors = Table(
        "Predictors",
        "The model was trained on these values, and cautions against any other.",
        ("Variable", "Seen in training"),
        tuple((v.label, "; ".join(v.levels) or seen_range(v)) for v in model.schema.variables),
    )
    blocks: list[Block] = [Facts("How it was made", entries), predictors]
    blocks += left_out_table(model.left_out)
    if model.problems:
        rows = tuple((problem.severity.capitalize(), str(problem)) for problem in model.problems)
        blocks.append(
            Table("Checks", "What the checks found before training.", ("Kind", "Finding"), rows)
        )
    return Section("Details", tuple(blocks))


def left_out_table(reasons: dict[str, str]) -> list[Table]:
    """Columns that share a reason share a row."""
    columns: dict[str, list[str]] = {}
    for name, why in reasons.items():
        columns.setdefault(why, []).append(name)
    rows = tuple((listed(names, MOST_NAMED), why) for why, names in columns.items())
    return [Table("Left out", "These columns are not predictors.", ("Column", "Why"), rows)] * bool(
        rows
    )


def _day(iso: str) -> str:
    day = date.fromisoformat(iso)
    return f"{day.day} {day:%b %Y}"


def _sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:].rstrip('.')}." if words else ""
