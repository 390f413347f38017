"""The three places to go, and under them the trainings."""

from enum import Enum

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QButtonGroup, QFrame, QPushButton

from gui.jobs import Job
from gui.theme import GAP, MARGIN, colours
from gui.widgets.controls import button, column, label, row, scrolling
from gui.widgets.icons import Emblem, line_icon
from gui.widgets.job_card import JobCard

WIDTH, ICON_SIZE = 180, 20  # pixels


class Place(Enum):
    PATIENT = "Patient", "patient", "Ctrl+1"
    MODELS = "Models", "models", "Ctrl+2"
    NEW_MODEL = "New model", "new-model", "Ctrl+3"

    def __init__(self, words: str, icon: str, keys: str) -> None:
        self.words, self.icon, self.keys = words, icon, keys


class SideBar(QFrame):
    chosen = Signal(Place)
    card_added = Signal(JobCard)

    def __init__(self) -> None:
        super().__init__()
        self.cards: dict[Job, JobCard] = {}
        self._group = QButtonGroup(self)
        self.buttons = {place: self._place_button(place) for place in Place}
        self._cards = column()
        self._jobs = scrolling(column(None, self._cards))
        self._jobs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._jobs.setAccessibleName("Trainings")
        brand = row(Emblem(28), label("Prognoscope", "heading", wrap=False), None)
        brand.setContentsMargins(GAP, GAP + 2, 0, MARGIN)
        self.setLayout(column(brand, *self.buttons.values(), self._jobs, spacing=4, margin=GAP + 2))
        self.setProperty("role", "side")
        self.setFixedWidth(WIDTH)
        self._colour_icons()

    def show_place(self, place: Place) -> None:
        self.buttons[place].setChecked(True)

    def show_job(self, job: Job) -> None:
        if job in self.cards:
            self.cards[job].refresh()
            return
        card = self.cards[job] = JobCard(job)
        card.dismissed.connect(self.dismiss)
        self._cards.addWidget(card)
        self.card_added.emit(card)

    def dismiss(self, job: Job) -> None:
        card = self.cards.pop(job)
        card.hide()
        card.deleteLater()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._colour_icons()
        super().changeEvent(event)

    def _place_button(self, place: Place) -> QPushButton:
        # Qt has no setting for the gap between a button's icon and its text.
        widget = button(f"  {place.words}", lambda: self.chosen.emit(place), "place")
        keys = QKeySequence(place.keys).toString(QKeySequence.SequenceFormat.NativeText)
        widget.setToolTip(f"{place.words} ({keys})")
        widget.setAccessibleName(place.words)
        widget.setIconSize(QSize(ICON_SIZE, ICON_SIZE))
        widget.setCheckable(True)
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._group.addButton(widget)
        return widget

    def _colour_icons(self) -> None:
        for place, widget in self.buttons.items():
            widget.setIcon(line_icon(place.icon, colours().accent, ICON_SIZE))
