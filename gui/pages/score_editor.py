"""Changing a score's edges, points and cut-offs."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QGridLayout, QLabel, QWidget

from core.entry import read_numbers
from core.points import Item, PointsScore, ScoreEdits
from core.problems import Problem, Refusal
from core.schema import Schema, Variable, show_number
from gui import tasks
from gui.shelf import Shelf
from gui.theme import GAP
from gui.widgets.controls import any_width, button, column, label, row, scrolling
from gui.widgets.dialog import Dialog
from gui.widgets.inputs import Entry, Field, Options, side_by_side
from gui.widgets.notice import ProblemList
from models_store.listing import Listing

ABOUT = (
    "Type numbers with spaces between. An empty box is worked out again from the training file. "
    "The new version's figures are labelled as apparent until it is validated on other patients."
)
WORKED_OUT = "Worked out again"
SAVE = "Save as a new version"


class ScoreEditor(Dialog):
    saved = Signal(Listing)

    def __init__(
        self, parent: QWidget, shelf: Shelf, listing: Listing, schema: Schema, score: PointsScore
    ) -> None:
        super().__init__(parent, "Edit the score", SAVE)
        self.edges: dict[str, Entry] = {}
        self.points: dict[str, Entry] = {}
        self._shelf, self._listing = shelf, listing
        self._file: str | None = None
        grid = QGridLayout()
        grid.setHorizontalSpacing(GAP)
        grid.setVerticalSpacing(2)
        for place, title in enumerate(("Finding", "Bin edges", "Points, bin by bin")):
            grid.addWidget(label(title, "muted"), 0, place)
            grid.setColumnStretch(place, 1)
        for line, (variable, item) in enumerate(zip(schema.variables, score.items, strict=True)):
            self._add_row(grid, 2 * line + 1, variable, item)
        self.cut_offs = Entry("Cut-offs", lambda _: self._cut_offs_typed(), WORKED_OUT)
        self.cut_offs.setText(_typed(score.cut_offs))
        self.groups = Options(
            "Risk groups", {"2": "Two", "3": "Three"}, lambda _: self.cut_offs.clear()
        )
        self.groups.show_value(str(len(score.groups)))
        hint = "A total above a cut-off is in the next group."
        grouping = side_by_side(
            Field("Risk groups", self.groups), Field("Cut-offs", self.cut_offs, hint=hint)
        )
        self.problems = ProblemList()
        self.find_file = button("Choose the training file…", self._choose_file)
        self.find_file.hide()
        rows = scrolling(column(grid, None))
        self.lay_out(
            label(ABOUT, "muted"), rows, grouping, self.problems, row(self.find_file, None)
        )
        self.resize(860, min(680, 300 + 66 * len(score.items)))

    def accept(self) -> None:
        """The dialog stays open until the new version is stored, so a refusal loses nothing."""
        edits = ScoreEdits(
            {name: entry.text() for name, entry in self.edges.items()},
            {name: entry.text() for name, entry in self.points.items()},
            self.cut_offs.text(),
            3 if self.groups.buttons["3"].isChecked() else 2,
        )
        self._show_saving(True)
        self._shelf.ask(
            tasks.edit_score, self._listing, edits, self._file, done=self._stored, failed=self._fail
        )

    def reject(self) -> None:
        if self.cancel.isEnabled():
            super().reject()

    def _add_row(self, grid: QGridLayout, line: int, variable: Variable, item: Item) -> None:
        name, bins = variable.name, any_width(label("; ".join(item.bin_names(variable)), "small"))
        grid.addWidget(any_width(label(variable.title)), line, 0)
        if not variable.levels:
            self.edges[name] = Entry(
                f"Edges for {name}", partial(self._edges_typed, variable, bins), "One bin"
            )
            self.edges[name].setText(_typed(item.edges))
            grid.addWidget(self.edges[name], line, 1)
        self.points[name] = Entry(
            f"Points for {name}", lambda _: self._totals_changed(), WORKED_OUT
        )
        self.points[name].setText(_typed(item.points))
        grid.addWidget(self.points[name], line, 2)
        bins.setContentsMargins(0, 0, 0, GAP)  # or it would seem to head the next finding
        grid.addWidget(bins, line + 1, 1, 1, 2)

    def _edges_typed(self, variable: Variable, bins: QLabel, text: str) -> None:
        if not self.points[variable.name].isModified():
            self.points[variable.name].clear()
        self._totals_changed()
        try:
            bins.setText("; ".join(Item(read_numbers(text), ()).bin_names(variable)))
        except Refusal as refusal:
            bins.setText(str(refusal))

    def _totals_changed(self) -> None:
        if not self.cut_offs.isModified():
            self.cut_offs.clear()

    def _cut_offs_typed(self) -> None:
        self.groups.show_value("3" if len(self.cut_offs.text().split()) > 1 else "2")

    def _choose_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Choose the training file")[0]:
            self._file = path
            self.accept()

    def _stored(self, listing: Listing) -> None:
        self.saved.emit(listing)
        super().accept()

    def _fail(self, problems: tuple[Problem, ...]) -> None:
        self.problems.show_problems(problems)
        self.find_file.setVisible(any(problem.field == "file" for problem in problems))
        self._show_saving(False)

    def _show_saving(self, saving: bool) -> None:
        self.confirm.setText("Saving…" if saving else SAVE)
        self.confirm.setEnabled(not saving)
        self.cancel.setEnabled(not saving)


def _typed(numbers: tuple[float, ...]) -> str:
    return "  ".join(map(show_number, numbers))
