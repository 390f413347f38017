"""One state: its name, its columns, and the statuses that mean it was reached."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout, QWidget

from core.review import ColumnSummary
from core.setup import Progression, State
from gui.theme import GAP
from gui.widgets.controls import button, clear, column, label, row, rule
from gui.widgets.inputs import Entry, Field, Picker, Tick, side_by_side
from gui.wizard import state_edits
from gui.wizard.checker import Checker
from gui.wizard.status_map import EMPTY

NO_STATUS = "None: having a time means reached"
TICKS_ACROSS = 3


class StateRow(QWidget):
    def __init__(self, checker: Checker, at: int) -> None:
        super().__init__()
        self._checker, self._at = checker, at
        title = f"State {at + 2}"
        example = "Its name, such as " + ("Death" if at else "Relapse")
        self.name = Entry(
            f"{title}: name", lambda n: self._change(name=n), example, when_finished=True
        )
        self.time = Picker(f"{title}: time or date", lambda name: self._change(time=name))
        self.status = Picker(f"{title}: status", self._choose_status)
        self.earlier = button("Earlier", partial(self._swap_with, at - 1), "quiet")
        self.later = button("Later", partial(self._swap_with, at + 1), "quiet")
        self.remove = button("Remove", self._remove, "quiet")
        for each in (self.earlier, self.later, self.remove):
            each.setAccessibleName(f"{title}: {each.text().lower()}")
            each.setVisible(checker.model is None)
        self.name.setEnabled(checker.model is None)
        self.ticks: dict[str, Tick] = {}
        self._counts: dict[str, int] = {}
        self._grid = QGridLayout()
        self._values = Field("Reached if the status is", self._grid)
        head = row(label(title, "strong", wrap=False), self.name, spacing=GAP)
        head.addLayout(row(self.earlier, self.later, self.remove, spacing=0))
        columns = side_by_side(Field("Time or date", self.time), Field("Status", self.status))
        self.setLayout(column(rule(), head, columns, self._values, spacing=GAP))

    @property
    def _progression(self) -> Progression:
        return self._checker.draft.progression

    @property
    def _state(self) -> State:
        return self._progression.states[self._at]

    def refresh(self, times: list[str], statuses: list[str]) -> None:
        state, last = self._state, len(self._progression.states) - 1
        self.name.show_value(state.name)
        self.time.offer(times, state.time)
        self.status.offer(statuses, state.status, NO_STATUS)
        self.earlier.setEnabled(self._at > 0)
        self.later.setEnabled(self._at < last)
        self.remove.setEnabled(last > 0)
        self._show_values(self._checker.included.get(state.status or ""), state.reached)

    def _show_values(self, status: ColumnSummary | None, reached: tuple[str, ...]) -> None:
        self._values.setVisible(status is not None)
        counts = dict(status.levels) if status else {}
        if status and status.missing:
            counts[EMPTY] = status.missing
        known = {value.casefold() for value in counts}
        counts |= {value: 0 for value in reached if value.casefold() not in known}
        if list(counts.items()) != list(self._counts.items()):
            self._counts, self.ticks = counts, {}
            clear(self._grid)
            for place, (value, rows) in enumerate(counts.items()):
                tally = f"{rows:,}" if rows else "not in this file"
                words = f"{'Empty' if value == EMPTY else value} ({tally})"
                self.ticks[value] = self._tick_for(value, words)
                self._grid.addWidget(self.ticks[value], *divmod(place, TICKS_ACROSS))
            for across in range(TICKS_ACROSS):
                self._grid.setColumnStretch(across, 1)
        for value, tick in self.ticks.items():
            tick.box.setChecked(value.casefold() in map(str.casefold, reached))

    def _change(self, **choices: Any) -> None:
        if self._at < len(self._progression.states):  # a removed row's entry loses the cursor late
            progression = state_edits.changed(self._progression, self._at, **choices)
            self._checker.draft.change(progression=progression)

    def _choose_status(self, name: str | None) -> None:
        if name != self._state.status:
            self._change(status=name, reached=(), name=self._state.name or name or "")

    def _tick_for(self, value: str, words: str) -> Tick:
        return Tick(words, lambda on: self._tick(value, on))

    def _tick(self, value: str, on: bool) -> None:
        others = tuple(v for v in self._state.reached if v.casefold() != value.casefold())
        self._change(reached=(*others, value) if on else others)

    def _swap_with(self, other: int) -> None:
        self.name.finish()
        self._checker.draft.change(
            progression=state_edits.swapped(self._progression, self._at, other)
        )

    def _remove(self) -> None:
        self.name.finish()
        self._checker.draft.change(progression=state_edits.removed(self._progression, self._at))
