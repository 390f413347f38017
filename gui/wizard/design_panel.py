"""How patients are kept from the fit so that they can judge it."""

from PySide6.QtWidgets import QWidget

from core.report.wording import percent
from core.review import ColumnSummary
from gui.widgets.controls import column, label
from gui.widgets.inputs import Entry, Field, Menu, Picker, side_by_side
from gui.wizard.checker import Checker

TITLE = "How should it be tested?"
DESIGNS = {
    "cross-validation": "On everyone in turn (cross-validation)",
    "hold-out": "On patients set aside at random",
    "by-date": "On the latest patients",
    "by-site": "On each site in turn",
}
EXPLAINED = {
    "cross-validation": "Each patient is scored by a model that never saw them, and the final "
    "model learns from everyone. The best use of most cohorts.",
    "hold-out": "A random share is sealed away and used once, to test. The model never learns "
    "from them, so this suits large cohorts.",
    "by-date": "The model learns from earlier patients and is tested on later ones, as it will be "
    "in use. The date is never a predictor.",
    "by-site": "Each site is scored by a model trained on the others, which shows how well it "
    "travels. The site is never a predictor.",
}
FIELDS = ("design", "folds", "repeats", "hold_out_share", "split_column", "split_date")
ASKED = {
    "cross-validation": ("folds", "repeats"),
    "hold-out": ("hold_out_share",),
    "by-date": ("split_column", "split_date"),
    "by-site": ("split_column",),
}
FOLDS, REPEATS, SHARES = (3, 5, 10, 20), (1, 2, 3, 5, 10, 100), (0.2, 0.25, 0.3, 0.4, 0.5)


class DesignPanel(QWidget):
    def __init__(self, checker: Checker) -> None:
        super().__init__()
        self._checker = checker
        change = checker.draft.change_design
        self.kind = Menu(TITLE, DESIGNS, checker.draft.choose_design)
        self.folds = Menu("Folds", _counts(FOLDS), lambda n: change(folds=int(n) if n else None))
        self.repeats = Menu(
            "Repeats", _counts(REPEATS), lambda n: change(repeats=int(n) if n else None)
        )
        shares = {str(share): percent(share) for share in SHARES}
        self.share = Menu("Share set aside", shares, lambda n: change(hold_out_share=float(n)))
        self.column = Picker("Column to split by", lambda name: change(split_column=name))
        self.date = Entry(
            "Test from (YYYY-MM-DD)", lambda day: change(split_date=day or None), when_finished=True
        )
        controls = (self.kind, self.folds, self.repeats, self.share, self.column, self.date)
        self.fields = {
            name: Field(control.accessibleName(), control)
            for name, control in zip(FIELDS, controls, strict=True)
        }
        self._explained = label(role="small")
        line = side_by_side(*self.fields.values())
        line.setStretch(0, 2)
        self.setLayout(column(line, self._explained, spacing=4))

    def refresh(self) -> None:
        design = self._checker.draft.setup.design
        for name, field in self.fields.items():
            field.setVisible(name == "design" or name in ASKED[design.kind])
        self.kind.show_value(design.kind)
        self._explained.setText(EXPLAINED[design.kind])
        self.folds.show_value(str(design.folds or ""))
        self.repeats.show_value(str(design.repeats or ""))
        self.share.show_value(str(design.hold_out_share))
        by_date = design.kind == "by-date"
        self.fields["split_column"].title.setText("Date column" if by_date else "Site column")
        fitting = [
            name
            for name, each in self._checker.columns.items()
            if (_holds_dates(each) if by_date else len(each.levels) > 1)
        ]
        self.column.offer(fitting, design.split_column)
        self.date.setPlaceholderText(f"The latest {percent(design.hold_out_share)}")
        self.date.show_value(design.split_date or "")


def _holds_dates(column: ColumnSummary) -> bool:
    ends = (column.lowest, column.highest)
    years = all(isinstance(end, float) and 1900 <= end <= 2100 for end in ends)
    return column.kind == "date" or years


def _counts(numbers: tuple[int, ...]) -> dict[str, str]:
    return {"": "To suit the effort"} | {str(number): str(number) for number in numbers}
