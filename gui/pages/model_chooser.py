"""Which model the Patient page uses, and what a doctor must know before relying on it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core.prediction import Form
from gui.shelf import Shelf
from gui.theme import GAP, MARGIN
from gui.widgets.controls import button, column, label, row
from gui.widgets.model_labels import NOT_FOR_CLINICAL_USE, SUPERSEDED, flag
from gui.widgets.options import OptionList
from models_store.listing import Listing


class ModelChooser(QWidget):
    chosen = Signal(Listing)
    details_wanted = Signal()

    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self._shelf = shelf
        self._listings: tuple[Listing, ...] = ()
        self.list = OptionList("Model", ())
        self.list.setProperty("role", "strong")
        self.list.picked.connect(lambda index: self.chosen.emit(self._listings[index]))
        about = button("About", self.details_wanted.emit, "quiet")
        about.setAccessibleName("About this model")
        self.status, self.use = label(role="muted"), label()
        self.example, self.superseded = flag(NOT_FOR_CLINICAL_USE), flag(SUPERSEDED)
        choosing = row(self.list, about)
        choosing.setStretch(0, 1)
        flags = row(self.example, self.superseded, None)
        layout = column(choosing, self.status, self.use, flags, spacing=GAP - 2)
        layout.setContentsMargins(MARGIN, MARGIN, MARGIN, GAP + 4)
        self.setLayout(layout)

    def show_model(self, listing: Listing, form: Form | None) -> None:
        if self._listings != self._shelf.listings:
            self._listings = self._shelf.listings
            self.list.clear()
            self.list.addItems([self._name(each) for each in self._listings])
        self.list.show_picked(self._listings.index(listing))
        self.status.setText(f"Version {listing.version} · {listing.status}")
        self.use.setText(_use(form) if form else "")
        self.use.setVisible(bool(self.use.text()))
        self.example.setVisible(listing.example)
        self.superseded.setVisible(self._shelf.superseded(listing))

    def _name(self, listing: Listing) -> str:
        old = self._shelf.superseded(listing)
        return f"{listing.name} (earlier version {listing.version})" if old else listing.name


def _use(form: Form) -> str:
    parts = (("For", form.population), ("When", form.moment))
    return "\n".join(f"{heading}: {words}" for heading, words in parts if words)
