"""The right side of the Patient page: the result, or what stands between the user and it."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from core.blocks import Block, Curves, Table, Text
from core.problems import Problem
from gui.steps import Steps
from gui.theme import GAP, MARGIN
from gui.widgets.block_view import block_view
from gui.widgets.controls import clear, column, label, progress_bar, row, scrolling
from gui.widgets.inputs import holding
from gui.widgets.notice import ProblemList

MESSAGE_WIDTH = 440  # pixels


class ResultPane(QStackedWidget):
    def __init__(self, *actions: QWidget) -> None:
        """`actions` are buttons to go under the message; their owner shows and hides them."""
        super().__init__()
        self.blocks: tuple[Block, ...] = ()
        self.heading = label(role="lead")
        self.detail = label(role="muted")
        self.problems = ProblemList()
        self._progress = progress_bar("Answers given")
        message = QWidget()
        message.setMaximumWidth(MESSAGE_WIDTH)
        parts = (self.heading, self.detail, self._progress, self.problems, row(*actions, None))
        message.setLayout(column(*parts, spacing=GAP + 4))
        centred = row(None, message, None)
        centred.setStretch(1, 100)
        self._waiting = scrolling(column(None, centred, None, margin=MARGIN))
        self._waiting.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._views = column(spacing=GAP)
        content = column(self._views, None)
        content.setContentsMargins(MARGIN, GAP + 2, MARGIN, MARGIN)
        self._result = scrolling(content)
        self._result.setAccessibleName("Result")
        self._tables = column()
        self._tables.setContentsMargins(0, GAP, 0, 0)
        # Its owner puts this under the form, so that the charts stay in view beside it.
        self.tables = holding(self._tables)
        self._steps = Steps(self)
        self.addWidget(self._waiting)
        self.addWidget(self._result)

    @property
    def drawing(self) -> bool:
        return self._steps.busy

    def show_message(
        self,
        heading: str,
        detail: str = "",
        problems: Sequence[Problem] = (),
        share: float | None = None,
    ) -> None:
        self._discard_result()
        self.heading.setText(heading)
        self.detail.setText(detail)
        self.detail.setVisible(bool(detail))
        self._progress.setVisible(share is not None)
        self._progress.setValue(round(100 * (share or 0)))
        if tuple(problems) != self.problems.problems:
            self.problems.show_problems(problems)

    def show_result(self, blocks: Sequence[Block]) -> None:
        self._discard_result()
        self.blocks = tuple(blocks)
        self._steps.start(self._draw(self.blocks))

    def _discard_result(self) -> None:
        self.blocks = ()
        self._steps.stop()
        self.setCurrentWidget(self._waiting)
        self.tables.hide()
        clear(self._views)
        clear(self._tables)

    def _draw(self, blocks: tuple[Block, ...]) -> Iterator[None]:
        """Out of sight until whole, so that no risk is ever seen without its cautions."""
        # The curve goes below the explanation, which a doctor needs first.
        last_chart = max(i for i, block in enumerate(blocks) if not isinstance(block, Text))
        charts = sorted(blocks[: last_chart + 1], key=lambda block: isinstance(block, Curves))
        for block in (*charts, *blocks[last_chart + 1 :]):
            place = self._tables if isinstance(block, Table) else self._views
            place.addWidget(block_view(block, compact=True))
            yield
        self._result.verticalScrollBar().setValue(0)
        self.setCurrentWidget(self._result)
        self.tables.setVisible(self._tables.count() > 0)
        if isinstance(lead := blocks[0], Text):
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, lead.text))
