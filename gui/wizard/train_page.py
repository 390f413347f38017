"""The model's name and wording, its horizons, and how hard to work."""

from PySide6.QtGui import QShowEvent

from core.problems import Problem
from core.report.wording import event_phrase, rounded_down, within
from core.schema import show_number
from gui.theme import GAP, MARGIN
from gui.widgets.controls import card, row
from gui.widgets.inputs import Entry, Field, Fold, Options, show_line
from gui.wizard import column_settings
from gui.wizard.checker import Checker
from gui.wizard.design_panel import FIELDS, DesignPanel
from gui.wizard.findings import Findings
from gui.wizard.horizons import Horizons
from gui.wizard.page import Page, mistake
from gui.wizard.settings import StudySettings

EFFORTS = {"quick": "Quick", "standard": "Standard", "thorough": "Thorough"}
EFFORT_HINTS = {
    "quick": "A first look, with sound default settings.",
    "standard": "Tunes the model to your cohort. Right for most studies.",
    "thorough": "The widest search and the most repeats, for publication. Much slower.",
}


class TrainPage(Page):
    step = "Train"
    title = "Name it and train it"
    introduction = "Training runs in the background, so you can go on working."
    REVIEWED = ("horizons", *FIELDS)  # the fields whose problems the Check page leaves to this one

    def __init__(self, checker: Checker) -> None:
        super().__init__(checker)
        change = self.draft.change
        self.entries: dict[str, Entry] = {}
        about = card(
            self._ask("name", "Name of the model", "For example: Survival after stroke"),
            self._ask("population", "Who is it for?", "For example: adults admitted with a stroke"),
            self._ask("event_phrase", "How should the event be worded?", ""),
            None,
            spacing=GAP + 4,
        )
        self.horizons = Horizons(lambda times: change(horizons=times))
        self.effort = Options("Effort", EFFORTS, lambda effort: change(effort=effort), EFFORT_HINTS)
        self.fields["horizons"] = Field("Give the risk within", self.horizons)
        self.fields["effort"] = Field("Effort", self.effort)
        method = card(self.fields["horizons"], self.fields["effort"], None, spacing=GAP + 4)
        halves = row(spacing=MARGIN - 4)
        halves.addWidget(about, 1)
        halves.addWidget(method, 1)
        self.findings = Findings(checker)
        self.advanced = StudySettings(checker, self.fields, advanced=True)
        self.settings = StudySettings(checker, self.fields, advanced=False)
        self.by_column = column_settings.ColumnSettings(checker)
        self.fields[column_settings.FIELD] = Field("Settings for single predictors", self.by_column)
        self._own = card(self.settings, self.fields[column_settings.FIELD], spacing=GAP + 4)
        self.fold = Fold("Advanced settings", card(self.advanced))
        self.design = DesignPanel(checker)
        self.fields |= self.design.fields
        self.lay_out(halves, self._own, card(self.design), self.findings, self.fold, None)

    def refresh(self) -> None:
        checker, own = self.checker, self.draft.setup
        filled, unit = checker.filled, checker.filled.outcome.time_unit or ""
        suggested = event_phrase(filled)  # a review is never given the user's wording
        for name, entry in self.entries.items():
            entry.show_value(getattr(own, name), suggested if name == "event_phrase" else "")
        self.horizons.show_times(
            own.horizons, filled.horizons, f"{unit} of the landmark" if own.visits else unit
        )
        self.effort.show_value(own.effort)
        self.design.refresh()
        for part in (self.advanced, self.settings, self.by_column):
            part.refresh()
        self._hint(column_settings.FIELD, " ".join(each.help for each in self.by_column.settings))
        self.fields[column_settings.FIELD].setVisible(bool(self.by_column.settings))
        self._own.setVisible(bool(self.settings.controls or self.by_column.settings))
        when = next((f" {within(f'{time} {unit}', own)}" for time in self.horizons.times), "")
        sentence = f"About 12 in 100 similar patients {own.event_phrase or suggested}{when}."
        self._hint("event_phrase", f"A result will read like this: “{sentence}”")
        self._hint("name", self._version_note(own.name))
        self._hint("population", "Shown with every result, so that it is used on the right people.")
        self._hint("horizons", self._longest_note(unit))
        self.findings.show_problems(
            [p for p in checker.problems if p.severity != "error" and self.settles(p)]
        )

    def mistakes(self) -> list[Problem]:
        own = self.draft.setup
        unanswered = [
            mistake(message, name)
            for name, message in (
                ("name", "Give the model a name."),
                ("population", "Say who the model is for."),
            )
            if not getattr(own, name)
        ]
        settings = (self.settings, self.by_column, self.advanced)
        return unanswered + super().mistakes() + [each for s in settings for each in s.mistakes()]

    def showEvent(self, event: QShowEvent) -> None:
        self.checker.list_models()

    def _ask(self, name: str, title: str, example: str) -> Field:
        self.entries[name] = Entry(title, lambda text: self.draft.change(**{name: text}), example)
        self.fields[name] = Field(title, self.entries[name])
        return self.fields[name]

    def _hint(self, name: str, words: str) -> None:
        show_line(self.fields[name].hint, words)

    def _version_note(self, name: str) -> str:
        wanted = " ".join(name.split()).casefold()
        versions = [each.version for each in self.checker.models if each.name.casefold() == wanted]
        if not versions:
            return ""
        return (
            f"A model has this name already. Training adds version {max(versions) + 1} and keeps "
            "the earlier ones."
        )

    def _longest_note(self, unit: str) -> str:
        longest = self.checker.review.longest_horizon if self.checker.review else None
        if not longest:
            return ""
        return (
            f"Follow-up in this cohort supports up to {show_number(rounded_down(longest))} {unit}."
        )
