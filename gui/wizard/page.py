"""What the pages have in common."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from core.problems import Problem
from gui.theme import MARGIN, PAGE_MARGIN
from gui.widgets.controls import Part, column, scrolling
from gui.widgets.inputs import Field, Fold, in_reading_order
from gui.wizard.checker import Checker
from gui.wizard.draft import Draft

LAID_OUT = 30  # milliseconds: a nested layout takes several turns of the event loop to grow


def mistake(message: str, field: str | None = None) -> Problem:
    return Problem("error", message, field=field)


class Page(QWidget):
    """A view of the draft. It keeps no answer of its own, which is why Back loses nothing."""

    step: ClassVar[str]
    title: ClassVar[str]
    introduction: ClassVar[str]

    finished = Signal()  # the user's last act answered the page, so the wizard moves on

    @staticmethod
    def applies(draft: Draft) -> bool:
        return True

    def __init__(self, checker: Checker) -> None:
        super().__init__()
        self.checker = checker
        self.draft = checker.draft
        self.fields: dict[str, Field] = {}  # by the name that `Problem.field` uses

    def refresh(self) -> None:
        raise NotImplementedError

    def settles(self, problem: Problem) -> bool:
        """Whether the choice that settles one of the review's problems is made on this page."""
        return problem.field in self.fields

    def mistakes(self) -> list[Problem]:
        """What stands between this page and the next."""
        return [p for p in self.checker.problems if p.severity == "error" and self.settles(p)]

    def in_page_order(self, mistakes: list[Problem]) -> list[Problem]:
        order = {control: place for place, control in enumerate(in_reading_order(self))}

        def place(problem: Problem) -> int:
            field = self.fields.get(problem.field or "")
            controls = in_reading_order(field) if field else []
            return order[controls[0]] if controls else len(order)

        return sorted(mistakes, key=place)

    def mark(self, mistakes: Sequence[Problem]) -> None:
        for field in set(self.fields.values()):
            field.mark([p.message for p in mistakes if self.fields.get(p.field or "") is field])

    def point_to(self, problem: Problem) -> None:
        """Bring the control that settles a problem into view, and put the cursor there."""
        if (field := self.fields.get(problem.field or "")) is None:
            return
        for fold in self.findChildren(Fold):
            if fold.isAncestorOf(field):
                fold.set_open(True)
        field.take_focus()
        self._bring_into_view(field)

    def lay_out(self, *parts: Part, grow: QWidget | None = None) -> None:
        content = column(*parts, spacing=MARGIN - 4)
        content.setContentsMargins(PAGE_MARGIN, 0, PAGE_MARGIN, MARGIN - 4)
        if grow is not None:
            content.setStretchFactor(grow, 1)
        self._area = scrolling(content)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self._area))
        for fold in self.findChildren(Fold):
            fold.opened.connect(partial(self._bring_into_view, fold))

    def _bring_into_view(self, widget: QWidget) -> None:
        QTimer.singleShot(LAID_OUT, widget, lambda: self._area.ensureWidgetVisible(widget, 0, 0))
