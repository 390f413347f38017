"""The seed, and a row for each setting that the chosen study declares."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from core.problems import Problem, Refusal
from core.study import Setting
from gui.theme import MARGIN
from gui.widgets.controls import clear
from gui.widgets.inputs import Entry, Field, Menu
from gui.wizard.checker import Checker
from gui.wizard.page import mistake

AUTOMATIC = "Automatic"
ACROSS = 3
SEED = Setting(
    "seed", "Random seed", "The same seed gives the same model.", "1", limits=(0, 2**31 - 1)
)


class StudySettings(QWidget):
    def __init__(self, checker: Checker, fields: dict[str, Field], *, advanced: bool) -> None:
        super().__init__()
        self._advanced = advanced
        self.controls: dict[str, Entry | Menu] = {}
        self._checker = checker
        self._fields = fields
        self._settings: tuple[Setting, ...] = ()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(MARGIN)

    def refresh(self) -> None:
        if self._declared() != self._settings:
            self._make_rows()
        for setting in self._settings:
            control, value = self.controls[setting.name], self._value(setting)
            control.show_value(value or setting.default if setting.choices else value)

    def mistakes(self) -> list[Problem]:
        found = []
        for setting in self._declared():
            try:
                setting.checked(self._value(setting))
            except Refusal as refusal:
                found.append(mistake(str(refusal), setting.name))
        return found

    def _declared(self) -> tuple[Setting, ...]:
        question = self._checker.question
        settings = (SEED, *(question.settings if question else ()))
        return tuple(s for s in settings if s.advanced == self._advanced and not s.per_column)

    def _value(self, setting: Setting) -> str:
        draft = self._checker.draft
        return draft.seed if setting is SEED else draft.setup.settings.get(setting.name, "")

    def _make_rows(self) -> None:
        clear(self._grid)
        for setting in self._settings:
            del self._fields[setting.name], self.controls[setting.name]
        self._settings = self._declared()
        for index, setting in enumerate(self._settings):
            control = self.controls[setting.name] = self._control(setting)
            field = self._fields[setting.name] = Field(setting.label, control, hint=setting.help)
            self._grid.addWidget(field, *divmod(index, ACROSS), Qt.AlignmentFlag.AlignTop)
            self._grid.setColumnStretch(index % ACROSS, 1)

    def _control(self, setting: Setting) -> Entry | Menu:
        draft = self._checker.draft

        def change(value: str) -> None:
            if setting is SEED:
                draft.set_seed(value)
            else:
                settings = draft.setup.settings | {setting.name: value}
                draft.change(settings={name: text for name, text in settings.items() if text})

        if setting.choices:
            automatic = {} if setting.default else {"": AUTOMATIC}
            return Menu(setting.label, automatic | setting.choices, change)
        return Entry(setting.label, change, setting.default or AUTOMATIC)
