"""The questions that find the states of a disease in a file."""

from dataclasses import replace
from functools import partial
from typing import cast

from PySide6.QtWidgets import QGridLayout, QWidget

from core.setup import DAYS_IN, Progression, Structure
from gui.theme import GAP
from gui.widgets.controls import button, clear, column, label, row, rule
from gui.widgets.inputs import Entry, Field, Menu, Picker, Tick, holding, show_line, side_by_side
from gui.wizard import state_edits
from gui.wizard.checker import Checker
from gui.wizard.follow_up_panel import MOST_STATUS_VALUES
from gui.wizard.state_row import StateRow

STRUCTURES = {
    "observed": "Those that patients made",
    "progressive": "Only to the next state",
    "competing": "Only from the first state: competing risks",
    "chosen": "Those that I choose",
}
STRUCTURE_HINTS = {
    "observed": "A state that nobody left is final.",
    "progressive": "Skipping a state is an error.",
    "competing": "Follow-up ends at the first state that a patient reaches.",
    "chosen": "Any other move is an error. A state with no move out of it is final.",
}
PICKED = {
    "start_date": ("Start date", "Dates count from here."),
    "last_contact": ("Last contact", "If a state that was not reached has no time."),
    "entry": ("Delayed entry", "For patients who joined after time zero."),
}
ARROWS_ACROSS = 2


class StatesPanel(QWidget):
    def __init__(self, checker: Checker, identity: Field) -> None:
        super().__init__()
        self._checker = checker
        self._draft = draft = checker.draft
        self.rows: list[StateRow] = []
        self.arrows: dict[tuple[str, str], Tick] = {}
        self._rows, self._arrows = column(spacing=GAP + 4), QGridLayout()
        self.first = Entry("State 1: name", self._name_first, Progression.first, when_finished=True)
        self.add = button("Add a state", self._add)
        self.structure = Menu("Possible moves", STRUCTURES, self._choose_structure)
        units: dict[str, str] = {unit: unit.capitalize() for unit in DAYS_IN}
        self.unit = Menu("Time unit", units, lambda unit: draft.change_outcome(time_unit=unit))
        self.study_end = Entry(
            "End of the study", partial(self._pick, "study_end"), "YYYY-MM-DD", when_finished=True
        )
        self.pickers = {
            n: Picker(title, partial(self._pick, n)) for n, (title, _) in PICKED.items()
        }
        first = row(label("State 1", "strong", wrap=False), self.first)
        states = Field("", column(self._rows, row(self.add, None), spacing=GAP + 4))
        self.fields = fields = {
            "first": Field("", first, hint="Where follow-up begins, such as Disease-free."),
            **dict.fromkeys(("states", "time", "end_date", "event"), states),
            "arrows": Field("Which moves are possible?", self.structure, self._arrows),
            "time_unit": Field("Time unit", self.unit),
            "study_end": Field(
                "End of the study", self.study_end, hint="If follow-up stops there."
            ),
            "id": identity,
            **{n: Field(title, self.pickers[n], hint=hint) for n, (title, hint) in PICKED.items()},
        }
        self._dates = holding(side_by_side(fields["start_date"], fields["study_end"]))
        times = side_by_side(fields["time_unit"], fields["last_contact"])
        parts = (fields["first"], states, rule(), fields["arrows"], self._dates, times)
        self.setLayout(
            column(*parts, side_by_side(identity, fields["entry"]), None, spacing=GAP + 4)
        )
        if checker.model:  # its diagram is not for changing
            self.add.hide()
            self.first.setEnabled(False)
            self.structure.hide()

    @property
    def columns(self) -> set[str | None]:
        filled = self._checker.filled
        states = filled.progression.states if filled.progression else ()
        names = {name for state in states for name in (state.time, state.status)}
        return names | {getattr(filled.outcome, name) for name in self.pickers}

    def refresh(self) -> None:
        checker, own, progression = (
            self._checker,
            self._draft.setup.outcome,
            self._draft.progression,
        )
        columns = checker.table.columns if checker.table else ()
        # A column of two numbers is far more likely a status than a time.
        likely = sorted(columns, key=lambda c: c.kind not in ("number", "date") or c.distinct < 3)
        times = [each.name for each in likely]
        statuses = [each.name for each in columns if 0 < len(each.levels) <= MOST_STATUS_VALUES]
        self.first.show_value(progression.first)
        self._make_rows(len(progression.states))
        for each in self.rows:
            each.refresh(times, statuses)
        self._show_arrows(progression)
        dates = [each.name for each in columns if each.kind == "date"]
        for name, picker in self.pickers.items():
            picker.offer(dates if name == "start_date" else times, getattr(own, name), "None")
        used = {own.last_contact, own.entry, *(state.time for state in progression.states)}
        self._dates.setVisible(bool(own.start_date or own.study_end or used.intersection(dates)))
        self.study_end.show_value(own.study_end or "")
        self.unit.show_value(own.time_unit or checker.filled.outcome.time_unit)

    def _make_rows(self, count: int) -> None:
        while len(self.rows) > count:
            surplus = self.rows.pop()
            surplus.hide()
            surplus.deleteLater()
        while len(self.rows) < count:
            self.rows.append(StateRow(self._checker, len(self.rows)))
            self._rows.addWidget(self.rows[-1])

    def _show_arrows(self, progression: Progression) -> None:
        self.structure.show_value(progression.structure)
        hint, offered = STRUCTURE_HINTS[progression.structure], []
        if self._checker.model:
            hint = "Those of the model: " + "; ".join(map(" → ".join, progression.arrows)) + "."
        elif progression.structure == "chosen":
            offered = state_edits.possible_arrows(progression)
        show_line(self.fields["arrows"].hint, hint)
        if offered != list(self.arrows):
            clear(self._arrows)
            self.arrows = {arrow: self._tick_for(arrow) for arrow in offered}
            for place, tick in enumerate(self.arrows.values()):
                self._arrows.addWidget(tick, *divmod(place, ARROWS_ACROSS))
        for arrow, tick in self.arrows.items():
            tick.box.setChecked(arrow in progression.arrows)

    def _pick(self, name: str, chosen: str | None) -> None:
        self._draft.change_outcome(**{name: chosen or None})

    def _name_first(self, name: str) -> None:
        progression = state_edits.with_first(self._draft.progression, name or Progression.first)
        self._draft.change(progression=progression)

    def _add(self) -> None:
        self._draft.change(progression=state_edits.added(self._draft.progression))
        self.rows[-1].name.setFocus()

    def _tick_for(self, arrow: tuple[str, str]) -> Tick:
        def choose(on: bool) -> None:
            self._draft.change(
                progression=state_edits.with_arrow(self._draft.progression, arrow, on)
            )

        return Tick(" → ".join(arrow), choose)

    def _choose_structure(self, structure: str) -> None:
        """Choosing starts from the arrows in view."""
        own, shown = self._draft.progression, self._checker.filled.progression
        arrows = shown.arrows if shown and structure != own.structure else own.arrows
        arrows = tuple(each for each in state_edits.possible_arrows(own) if each in arrows)
        chosen = replace(own, structure=cast("Structure", structure), arrows=arrows)
        self._draft.change(progression=chosen)
