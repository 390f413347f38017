"""The Models page: the list, or the one model that was opened from it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from gui.pages.model_list import ModelList
from gui.pages.model_page import ModelPage
from gui.shelf import Shelf
from models_store.listing import Listing


class ModelsPage(QStackedWidget):
    assess_wanted = Signal(Listing)
    retrain_wanted = Signal(object, object)  # Setup, Source
    training_wanted = Signal(object, object)  # Source, Setup
    validation_wanted = Signal(Listing, object)  # and its Setup

    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self._shelf = shelf
        self.list = ModelList(shelf)
        self.model: ModelPage | None = None
        self.currentChanged.connect(lambda: self.setFocusProxy(self.model or self.list))
        self.addWidget(self.list)
        self.setAccessibleName("Models")

    def open(self, listing: Listing, *, just_validated: bool = False) -> None:
        self.show_list()
        self.model = ModelPage(self._shelf, listing, just_validated)
        self.model.closed.connect(self.show_list)
        self.model.assess_wanted.connect(self.assess_wanted)
        self.model.retrain_wanted.connect(self.retrain_wanted)
        self.model.training_wanted.connect(self.training_wanted)
        self.model.validation_wanted.connect(self.validation_wanted)
        self.model.version_added.connect(self._shelf.add)
        self.model.version_added.connect(self.open)
        self.addWidget(self.model)
        self.setCurrentWidget(self.model)
        self.model.setFocus()

    def show_list(self) -> None:
        if self.model is not None:
            model, self.model = self.model, None
            self.removeWidget(model)
            model.discard()
            self.list.setFocus()
