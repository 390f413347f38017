"""The file, and the table as it was read."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QFrame, QWidget

from core.problems import Problem
from gui.theme import GAP, PAGE_MARGIN
from gui.widgets.controls import any_width, button, column, label, row, scrolling
from gui.widgets.inputs import Field, Fold, Picker, holding, show_line
from gui.wizard import row_filters
from gui.wizard.checker import Checker
from gui.wizard.column_editor import ColumnEditor
from gui.wizard.findings import Findings
from gui.wizard.page import Page, mistake
from gui.wizard.preview import Preview
from gui.wizard.reading_options import ReadingOptions
from gui.wizard.row_filters import FilterDialog, RowFilters
from gui.wizard.wording import count

FORMATS = "Excel, CSV or text, SPSS, Stata, SAS, and exports from REDCap or cBioPortal"
FINDINGS_WIDTH = 380


def ask_for_table(parent: QWidget, checker: Checker, title: str) -> str:
    source = None if checker.draft.setup.example else checker.draft.source
    folder = str(Path(source.path).parent) if source else ""
    tables = " ".join(f"*{suffix}" for suffix in checker.suffixes)
    filters = f"Tables ({tables or '*'});;All files (*)"
    return QFileDialog.getOpenFileName(parent, title, folder, filters)[0]


class DataPage(Page):
    step = "Data"
    title = "Bring in your cohort"
    introduction = "Your file is only read. It is never changed or copied."

    def __init__(self, checker: Checker) -> None:
        super().__init__(checker)
        self._drop_zone = Field("", self._make_drop_zone())
        self.options = ReadingOptions(checker)
        self.filters = RowFilters(checker)
        self._filters = Field("", self.filters)
        self.refusal = Findings(checker)
        self.findings = Findings(checker, narrow=True)
        self.preview = Preview(checker.worker)
        self.preview.column_opened.connect(self._edit_column)
        self._beside = scrolling(column(self.findings, None))
        self._beside.setFixedWidth(FINDINGS_WIDTH)
        self._beside.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._table = holding(row(self.preview, self._beside))
        parts = column(self._make_file_bar(), self._make_tools(), self._filters, self.refusal)
        parts.addWidget(self._table, 1)
        parts.addStretch()
        self._file = holding(parts)
        self.fields = {"path": self._drop_zone, "sheet": self._sheet, "include": self._filters}
        self.fields["header_row"] = self.options.fields["header_row"]
        self.fields["dictionary"] = self.options.fields["dictionary"]
        self.lay_out(self._drop_zone, self._file)

    def refresh(self) -> None:
        checker, source, table = self.checker, self.draft.source, self.checker.table
        self._drop_zone.setVisible(source is None)
        self._file.setVisible(source is not None)
        self._needs.setText(checker.question.needs if checker.question else "")
        self._name.setText(Path(source.path).name if source else "")
        self._about.setText(self._describe())
        show_line(self._origin, self._origin_note())
        read = table.source if table else source
        self.sheet.offer(checker.sheets, read.sheet if read else None)
        self._sheet.setVisible(len(checker.sheets) > 1)
        self.options.refresh()
        self.filters.refresh()
        self._filters.setVisible(bool(self.draft.setup.include))
        self.refusal.show_problems(checker.unreadable)
        self.findings.show_problems(table.problems if table else ())
        self._beside.setVisible(bool(self.findings.problems))
        self.preview.show_table(checker.table_key, table)
        for part in (self._table, self.edit_column, self.include):
            part.setVisible(table is not None)

    def mistakes(self) -> list[Problem]:
        if self.draft.source is None:
            return [mistake("Choose the file that holds your cohort.", "path")]
        if self.checker.unreadable:
            field = self.checker.unreadable[0].field
            return [mistake("The file could not be read. The reason is below.", field)]
        return super().mistakes()

    def _describe(self) -> str:
        if (table := self.checker.table) is None:
            return "Not read" if self.checker.unreadable else "Reading…"
        return f"{count(table.rows, 'row')}, {count(len(table.columns), 'column')}"

    def _origin_note(self) -> str:
        setup, question = self.draft.setup, self.checker.question
        if setup.example and question:
            return f"An example, not for clinical use. {question.example.credit}"
        if self.draft.reused:
            return f'Filled in as for "{setup.name}". Keep this file, or choose a newer one.'
        return ""

    def _make_drop_zone(self) -> QFrame:
        self.choose = button("Choose a file…", self._browse, "primary")
        self._needs = label(role="muted")
        lines = (label("Drop your file here", "lead"), self._needs, label(FORMATS, "small"))
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        zone = QFrame()
        zone.setProperty("role", "drop")
        parts = (None, *lines[:2], row(None, self.choose, None), lines[2], None)
        zone.setLayout(column(*parts, spacing=2 * GAP, margin=PAGE_MARGIN))
        return zone

    def _make_file_bar(self) -> QWidget:
        self._name = any_width(label(role="heading"))
        self._about = label(role="muted")
        self._origin = label(role="small")
        self.sheet = Picker("Sheet", self._choose_sheet, prompt="Choose a sheet…")
        self.sheet.setFixedWidth(200)
        self._sheet = Field("", row(label("Sheet", "strong", wrap=False), self.sheet))
        self.read_again = button("Read it again", self._read_again, "quiet")
        self.choose_another = button("Choose another file…", self._browse)
        about = column(self._name, self._about, spacing=2)
        bar = row(about, self._sheet, self.read_again, self.choose_another)
        bar.setStretch(0, 1)
        return holding(column(bar, self._origin, spacing=2))

    def _make_tools(self) -> Fold:
        self.edit_column = button("Edit a column…", self.preview.open_current, "quiet")
        self.include = button(
            f"{row_filters.TITLE}…", lambda: FilterDialog(self.checker, self).open(), "quiet"
        )
        beside = (self.edit_column, self.include)
        self.fold = Fold("How the file is read", self.options, beside=beside)
        return self.fold

    def _browse(self) -> None:
        if path := ask_for_table(self, self.checker, "Choose your cohort"):
            self.draft.choose_file(path)

    def _read_again(self) -> None:
        if self.draft.source:
            self.draft.choose_file(self.draft.source.path)

    def _choose_sheet(self, sheet: str | None) -> None:
        self.draft.change_source(sheet=sheet, header_row=None)

    def _edit_column(self, name: str) -> None:
        ColumnEditor(self.checker, name, self).open()
