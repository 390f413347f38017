"""Which clinical question the model answers."""

import math
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QGridLayout, QRadioButton

from core.problems import Problem
from core.setup import Setup, Source
from core.study import Question
from gui.theme import GAP, MARGIN
from gui.widgets.controls import button, clear, column, label, row, set_tone, tooltip
from gui.widgets.inputs import Field, Picker, click_through
from gui.wizard.checker import Checker
from gui.wizard.page import Page, mistake
from models_store.listing import Listing
from resources import EXAMPLES

MOST_ACROSS = 3
REUSE = "Or start from an earlier model's set-up"
REUSE_HINT = "Every choice is filled in, ready for the same file or next year's export."


class QuestionCard(QFrame):
    def __init__(
        self, question: Question, choose: Callable[[], None], try_example: Callable[[], None]
    ) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.option = QRadioButton()
        self.option.setAccessibleName(question.title)
        self.option.setAccessibleDescription(f"{question.description} {question.needs}")
        self.option.clicked.connect(lambda: choose())
        click_through(self, self.option)
        self.example = button("Use the example cohort", try_example, "quiet")
        self.example.setAccessibleName(f"Use the example cohort for: {question.title}")
        self.example.setToolTip(tooltip(question.example.credit))
        heading = row(self.option, label(question.title, "heading"), spacing=2)
        heading.setStretch(1, 1)
        needs = column(label("The file you need", "strong"), label(question.needs, "muted"))
        needs.setSpacing(2)
        parts = (heading, label(question.description), needs, None, row(self.example, None))
        self.setLayout(column(*parts, spacing=GAP, margin=MARGIN))


class QuestionPage(Page):
    step = "Question"
    title = "What do you want to find out?"
    introduction = "Everything is worked out on this computer. Your data never leaves it."

    def __init__(self, checker: Checker) -> None:
        super().__init__(checker)
        self.cards: dict[str, QuestionCard] = {}
        self._shown: tuple[Question, ...] = ()
        self._options = QButtonGroup(self)
        self._grid = QGridLayout()
        self._grid.setSpacing(MARGIN - 4)
        self.fields = {"study": Field("", self._grid)}
        self.earlier = Picker(REUSE, self._reuse, prompt="Choose a model…")
        self.earlier.setFixedWidth(340)
        self._reuse_field = Field(REUSE, row(self.earlier, None), hint=REUSE_HINT)
        self.lay_out(self.fields["study"], self._reuse_field, None)

    def refresh(self) -> None:
        if self.checker.questions != self._shown:
            self._make_cards(self.checker.questions)
        self._options.setExclusive(False)
        for study, card in self.cards.items():
            chosen = study == self.draft.setup.study
            card.option.setChecked(chosen)
            set_tone(card, "chosen" if chosen else "")
        self._options.setExclusive(True)
        self.earlier.offer(list(self._models()), None)
        self._reuse_field.setVisible(bool(self.checker.models))

    def mistakes(self) -> list[Problem]:
        return [] if self.checker.question else [mistake("Choose a question.", "study")]

    def _models(self) -> dict[str, Listing]:
        return {f"{model.name}, version {model.version}": model for model in self.checker.models}

    def _reuse(self, name: str | None) -> None:
        def fill_in(setup: Setup, source: Source) -> None:
            self.draft.reuse(setup, source)
            self.finished.emit()

        if name is not None:
            self.checker.reuse_model(self._models()[name], fill_in)

    def _make_cards(self, questions: tuple[Question, ...]) -> None:
        self._shown, self.cards = questions, {}
        clear(self._grid)
        lines = math.ceil(len(questions) / MOST_ACROSS) or 1
        across = math.ceil(len(questions) / lines)  # so that no card is left alone on a line
        for index, question in enumerate(questions):
            card = self.cards[question.study] = self._card(question)
            self._options.addButton(card.option)
            self._grid.addWidget(card, *divmod(index, across))
            self._grid.setColumnStretch(index % across, 1)

    def _card(self, question: Question) -> QuestionCard:
        def choose() -> None:
            self.draft.choose_study(question.study, question.takes_visits, question.takes_states)

        def try_example() -> None:
            example = question.example
            source = Source(str(EXAMPLES / example.file))
            self.draft.start(replace(example.setup, example=True), source)
            self.finished.emit()

        return QuestionCard(question, choose, try_example)
