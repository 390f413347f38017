"""Settings that have a value for each predictor: a row for each one that the user adds."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from core.problems import Problem, Refusal
from core.study import Setting
from gui.theme import GAP
from gui.widgets.controls import any_width, button, clear, column, label, row
from gui.widgets.inputs import Entry, Menu, Picker
from gui.wizard.checker import Checker
from gui.wizard.page import mistake

FIELD = "column_settings"


class ColumnSettings(QWidget):
    def __init__(self, checker: Checker) -> None:
        super().__init__()
        self.controls: dict[tuple[str, str], Entry | Menu] = {}  # by setting and column
        self._checker, self._draft = checker, checker.draft
        self._added: list[str] = []  # with no value yet
        self._shown: tuple[tuple[Setting, ...], list[str]] = ((), [])
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP)
        self.add = Picker("Add a predictor", self._add, prompt="Add a predictor…")
        self.add.setFixedWidth(260)
        self.setLayout(column(self._grid, row(self.add, None)))

    @property
    def settings(self) -> tuple[Setting, ...]:
        question = self._checker.question
        return tuple(each for each in question.settings if each.per_column) if question else ()

    def refresh(self) -> None:
        chosen, predictors = self._draft.setup.column_settings, self._checker.predictors
        wanted = {*self._added, *(name for values in chosen.values() for name in values)}
        names = [name for name in predictors if name in wanted]
        if (self.settings, names) != self._shown:
            self._make_rows(names)
        for (setting, name), control in self.controls.items():
            control.show_value(chosen.get(setting, {}).get(name, ""))
        self.add.offer([name for name in predictors if name not in wanted], None)

    def mistakes(self) -> list[Problem]:
        found = []
        for setting in self.settings:
            for name, value in self._draft.setup.column_settings.get(setting.name, {}).items():
                try:
                    setting.checked(value if name in self._checker.predictors else "")
                except Refusal as refusal:
                    found.append(mistake(f'{setting.label} for "{name}": {refusal}', FIELD))
        return found

    def _make_rows(self, names: list[str]) -> None:
        clear(self._grid)
        self._shown, self.controls = (self.settings, names), {}
        for place, setting in enumerate(self.settings if names else (), 1):
            self._grid.addWidget(label(setting.label, "muted"), 0, place)
            self._grid.setColumnStretch(place, 1)
        self._grid.setColumnStretch(0, 1)
        for line, name in enumerate(names, 1):
            self._grid.addWidget(any_width(label(name)), line, 0)
            for place, setting in enumerate(self.settings, 1):
                self.controls[setting.name, name] = self._control(setting, name)
                self._grid.addWidget(self.controls[setting.name, name], line, place)
            remove = button("Remove", partial(self._remove, name), "quiet")
            remove.setAccessibleName(f"Remove the settings for {name}")
            self._grid.addWidget(remove, line, len(self.settings) + 1)

    def _control(self, setting: Setting, name: str) -> Entry | Menu:
        def change(value: str) -> None:
            self._draft.set_for_column(setting.name, name, value)

        title = f"{setting.label}: {name}"
        if setting.choices:
            return Menu(title, {"": "If selected", **setting.choices}, change)
        entry = Entry(title, change)
        column_summary = self._checker.columns.get(name)
        entry.setEnabled(column_summary is not None and column_summary.kind == "number")
        return entry

    def _add(self, name: str | None) -> None:
        self._added += [name] if name else []
        self.refresh()

    def _remove(self, name: str) -> None:
        self._added = [each for each in self._added if each != name]
        for setting in self.settings:
            self._draft.set_for_column(setting.name, name, "")
