"""Step 2: the file, and the table as it was read."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QFrame, QWidget

from core.problems import Problem
from gui.theme import GAP, PAGE_MARGIN
from gui.widgets.controls import button, column, label, row
from gui.wizard.checker import Checker
from gui.wizard.fields import Field, holding, show_line
from gui.wizard.findings import Findings
from gui.wizard.page import Page, mistake
from gui.wizard.preview import Preview
from gui.wizard.wording import count

TABLES = "*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods *.sav *.zsav *.dta *.sas7bdat *.xpt"
FORMATS = "Excel, CSV or text, SPSS, Stata, SAS, and exports from REDCap or cBioPortal"


class DataPage(Page):
    step = "Data"
    title = "Bring in your cohort"
    introduction = "Your file is only read. It is never changed or copied."

    def __init__(self, checker: Checker) -> None:
        super().__init__(checker)
        self._needs = label(role="muted")
        self._drop_zone = self._make_drop_zone()
        self._name = label(role="heading")
        self._size = label(role="muted")
        self._credit = label(role="small")
        self.read_again = button("Read it again", self._read_again, "quiet")
        self.choose_another = button("Choose another file…", self._browse)
        self.findings = Findings(checker)
        self.preview = Preview(checker.worker)
        about = column(self._name, self._size, self._credit, spacing=2)
        bar = row(about, self.read_again, self.choose_another)
        bar.setStretch(0, 1)
        self._file = holding(bar)
        self._filler = QWidget()
        self.fields = {"path": Field("", self._drop_zone)}
        body = column(self.fields["path"], self.preview, self._filler, spacing=0)
        self._body = holding(body)
        self.lay_out(self._file, self.findings, self._body, grow=self._body)

    def refresh(self) -> None:
        checker, source = self.checker, self.draft.source
        question, table = checker.question, checker.table
        self.fields["path"].setVisible(source is None)
        self._file.setVisible(source is not None)
        self._filler.setVisible(source is not None and table is None)
        self._needs.setText(question.needs if question else "")
        self._name.setText(Path(source.path).name if source else "")
        size = f"{count(table.rows, 'row')}, {count(len(table.columns), 'column')}" if table else ""
        show_line(self._size, size)
        credit = question.example.credit if question and self.draft.setup.example else ""
        show_line(self._credit, credit and f"An example, not for clinical use. {credit}")
        self.findings.show_problems(checker.unreadable or (table.problems if table else ()))
        self.preview.show_table(checker.table_key, table)
        self.preview.setVisible(table is not None)

    def mistakes(self) -> list[Problem]:
        if self.draft.source is None:
            return [mistake("Choose the file that holds your cohort.", "path")]
        if self.checker.unreadable:
            return [mistake("This file could not be read. The reason is below.")]
        return super().mistakes()

    def _make_drop_zone(self) -> QFrame:
        self.choose = button("Choose a file…", self._browse, "primary")
        lines = (label("Drop your file here", "lead"), self._needs, label(FORMATS, "small"))
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        zone = QFrame()
        zone.setProperty("role", "drop")
        parts = (None, *lines[:2], row(None, self.choose, None), lines[2], None)
        zone.setLayout(column(*parts, spacing=2 * GAP, margin=PAGE_MARGIN))
        return zone

    def _browse(self) -> None:
        folder = str(Path(self.draft.source.path).parent) if self.draft.source else ""
        filters = f"Tables ({TABLES});;All files (*)"
        start = "" if self.draft.setup.example else folder
        path, _ = QFileDialog.getOpenFileName(self, "Choose your cohort", start, filters)
        if path:
            self.draft.choose_file(path)

    def _read_again(self) -> None:
        if self.draft.source:
            self.draft.choose_file(self.draft.source.path)
