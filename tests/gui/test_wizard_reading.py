"""Messy files, and the corrections that the wizard lets a user make."""

from datetime import date, timedelta

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from benchmarks.simulated import simulate
from core.setup import ColumnChoice, FollowUp, Reading, RowFilter, Setup
from gui.wizard.levels import merged
from tests.gui.wizard_driver import OUTCOME, cohort_file, fresh_driver, shared_wizard
from tests.sources import shared

__all__ = ["fresh_driver", "shared_wizard"]  # fixtures


def column(driver, name):
    return driver.wizard.checker.columns[name]


def test_the_preview_fetches_the_cells_that_come_into_view(driver, tmp_path):
    table = simulate(1_000, 45).table()
    driver.open_file(cohort_file(tmp_path, table))
    assert "1,000 rows, 48 columns" in driver.words()
    assert driver.cell(0, 2) == table.iloc[0, 2]
    assert float(driver.cell(987, 47)) == table.iloc[987, 47]
    assert driver.page.preview.cells.headerData(987, Qt.Orientation.Vertical) == "989"


def test_an_unreadable_file_is_refused_and_read_again_once_corrected(driver, tmp_path):
    path = tmp_path / "ward.csv"
    path.write_bytes(b"%PDF-1.7")
    driver.open_file(path)
    driver.next()
    assert driver.step == "Data" and "a PDF document" in driver.words()
    cohort_file(tmp_path)
    driver.click(driver.page.read_again)
    assert "200 rows" in driver.words() and driver.to_fix == []
    driver.drop_file(cohort_file(tmp_path, simulate(150, 4).table()))
    assert "150 rows" in driver.words()


def test_choices_carry_over_to_a_corrected_copy_but_not_to_another_cohort(driver, tmp_path):
    driver.reach_train_page(cohort_file(tmp_path), *OUTCOME)
    driver.go_to("Data")
    driver.drop_file(cohort_file(tmp_path, name="corrected.csv"))
    assert driver.wizard.checker.draft.setup.outcome.event == ("Dead",)
    other = simulate(200, 4).table().rename(columns=lambda n: n if n == "Status" else f"My {n}")
    driver.drop_file(cohort_file(tmp_path, other, "other.csv"))
    assert driver.wizard.checker.draft.setup.outcome == FollowUp()


def test_choices_about_what_a_newer_file_lacks_can_be_forgotten(driver, tmp_path):
    outcome = FollowUp(OUTCOME[0], status="Status", event=("Dead",), censored=("Alive", "Moved"))
    reading = Reading(columns={"Urea": ColumnChoice(unit="mmol/L")})
    driver.wizard.reuse(Setup("risk", "Ward", reading, outcome=outcome), None)
    driver.drop_file(cohort_file(tmp_path))
    driver.go_to("Train")
    assert driver.step == "Outcome"
    driver.press("Not in this file: forget it")
    driver.next()
    driver.confirm_predictors()
    driver.go_to("Train")
    assert driver.step == "Check"
    driver.press("Forget its corrections")
    driver.next()
    assert driver.step == "Train"


def test_the_sheet_and_the_heading_row_can_be_changed(driver, tmp_path):
    path = tmp_path / "ward.xlsx"
    with pd.ExcelWriter(path) as book:
        simulate(80, 4).table().to_excel(book, sheet_name="2023", index=False)
        simulate(30, 4).table().to_excel(book, sheet_name="2024", index=False, startrow=2)
    driver.open_file(path)
    driver.pick(driver.page.sheet, "2024")
    assert "30 rows" in driver.words()
    driver.unfold(driver.page.fold)
    heading_row = driver.page.options.header_row
    assert heading_row.text() == "3"
    driver.type(heading_row, "1")
    assert "Row 1 holds no column names" in driver.words()
    assert driver.page.sheet.isVisible()
    driver.type(heading_row, "3")
    assert "30 rows" in driver.words()


def test_a_stata_file_is_offered_no_heading_row_and_no_dictionary(driver, tmp_path):
    pd.DataFrame({"days": range(1, 41), "died": [0, 1] * 20}).to_stata(tmp_path / "ward.dta")
    driver.open_file(tmp_path / "ward.dta")
    driver.unfold(driver.page.fold)
    options = driver.page.options
    assert options.missing.isVisible()
    assert not options.header_row.isVisible() and not options.dictionary.isVisible()


def test_a_dictionary_gives_codes_their_labels(driver, tmp_path, monkeypatch):
    table = simulate(60, 4).table().assign(sex=[0, 1] * 30)
    dictionary = tmp_path / "fields.csv"
    dictionary.write_text(
        "field_name,form_name,section_header,field_type,field_label,choices,field_note,"
        "validation,lowest,highest,identifier\n"
        'sex,ward,,radio,Sex,"0, Female | 1, Male",,,,,\n'
    )
    driver.open_file(cohort_file(tmp_path, table))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(dictionary), ""))
    driver.unfold(driver.page.fold)
    driver.click(driver.page.options.dictionary)
    assert column(driver, "sex").levels == {"Female": 30, "Male": 30}
    driver.click(driver.page.options.no_dictionary)
    assert column(driver, "sex").levels == {"0": 30, "1": 30}


def test_two_dates_whose_order_must_be_asked(driver, tmp_path):
    table = simulate(144, 4).table().drop(columns="Follow-up (days)")
    starts = [date(2018, 1 + row % 12, 1 + row // 12) for row in range(144)]
    ends = [day.replace(year=2019 + row % 3) for row, day in enumerate(starts)]
    table["Admitted"] = [f"{day:%d/%m/%Y}" for day in starts]
    table["Died on"] = pd.Series(f"{day:%d/%m/%Y}" for day in ends).where(table.Status == "Dead")
    driver.open_file(cohort_file(tmp_path, table))
    driver.next()
    panel = driver.page.panel
    driver.click(panel.form.buttons["dates"])
    driver.pick_column("start_date", "Admitted")
    driver.pick_column("end_date", "Died on")
    driver.pick_column("status", "Status")
    driver.give_meaning("Dead", "event")
    driver.type(panel.study_end, str(max(ends) + timedelta(30)))
    driver.next()
    assert driver.step == "Outcome" and "could mean" in " ".join(driver.to_fix)
    driver.press("Day first (31/12)")
    assert driver.page.curve is not None
    driver.next()
    driver.confirm_predictors()
    driver.go_to("Train")
    driver.name_model("Ward")
    setup = driver.train()[1]
    assert setup.reading.date_order == "day-first"
    assert (setup.outcome.time, setup.outcome.study_end) == (None, "2022-01-11")


def test_the_decimal_mark_is_asked_when_it_cannot_be_told(driver, tmp_path):
    path = tmp_path / "doses.csv"
    path.write_text("Ward;Dose\n" + "".join(f"A;{1 + row},250\n" for row in range(30)))
    driver.open_file(path)
    driver.press("Decimal comma (1,5)")
    assert driver.cell(0, 1) == "1.25"
    driver.unfold(driver.page.fold)
    driver.pick(driver.page.options.decimal_mark, "Decimal point (1.5)")
    assert driver.cell(0, 1) == "1250"


def coded_cohort():
    table = simulate(200, 3).table()
    for name in ("Marker 1", "Marker 2", "Marker 3"):
        table[name] = (100 + 10 * table[name]).round(1).astype(object)
        table.loc[:5, name] = -99
    return table


def test_suspected_codes_are_settled_one_at_a_time_or_all_at_once(driver, tmp_path):
    driver.open_file(cohort_file(tmp_path, coded_cohort()))
    driver.press("A real value")
    assert (column(driver, "Marker 1").lowest, column(driver, "Marker 1").missing) == (-99, 0)
    driver.next()
    driver.set_outcome(*OUTCOME)
    driver.next()
    driver.confirm_predictors()
    driver.go_to("Train")
    assert driver.step == "Check" and not driver.page.leave_out.isVisible()
    driver.press("Not known in all")
    assert [column(driver, f"Marker {n}").missing for n in (1, 2, 3)] == [0, 6, 6]
    driver.next()
    assert driver.step == "Train"


def test_the_rows_of_a_problem_are_counted_and_can_be_listed(driver, tmp_path):
    table = simulate(3_000, 3).table()
    table.loc[::2, "Marker 1"] = -99
    driver.open_file(cohort_file(tmp_path, table))
    assert "Rows 2, 4, 6, 8, 10 and 1,495 more" in driver.words()
    driver.press("List the rows")
    assert "598, 600 and 1,200 more" in driver.words()


def test_a_stray_word_is_settled_apart_from_a_code_in_the_same_column(driver, tmp_path):
    table = coded_cohort()
    table.loc[20, ["Marker 1", "Marker 2", "Marker 3"]] = ["haemolysed", "clotted", "lost"]
    driver.open_file(cohort_file(tmp_path, table))
    assert 'Row 22, "Marker 1": "haemolysed"' in driver.words()
    driver.press("Treat as not known")
    assert driver.wizard.checker.draft.column_choice("Marker 1").missing == ("haemolysed",)
    driver.press("Treat all as not known")
    assert [column(driver, f"Marker {n}").missing for n in (1, 2, 3)] == [1, 1, 1]


def test_editing_a_number(driver, tmp_path):
    driver.open_file(cohort_file(tmp_path, coded_cohort()))
    editor = driver.edit_column("Marker 1")
    driver.type(editor.label, "Sodium")
    driver.type(editor.unit, "mmol/L")
    driver.type(editor.missing, "-99; not done")
    driver.type(editor.edges["lowest"], "50,5")
    driver.type(editor.edges["highest"], "20")
    driver.click(editor.confirm)
    assert editor.isVisible() and "must come first" in driver.words(editor)
    driver.type(editor.edges["highest"], "200")
    driver.click(editor.confirm)
    edited = ColumnChoice(None, "Sodium", "mmol/L", missing=("-99", "not done"))
    expected = {"Marker 1": ColumnChoice(**vars(edited) | {"lowest": 50.5, "highest": 200})}
    assert driver.wizard.checker.draft.setup.reading.columns == expected
    assert driver.cell(0, 3) == ""

    editor = driver.edit_column("Marker 1")
    driver.pick(editor.kind, "Free text")
    assert column(driver, "Marker 1").kind == "text"
    driver.click(editor.cancel)
    assert driver.wizard.checker.draft.setup.reading.columns == expected


def test_ordering_merging_and_renaming_levels(driver, tmp_path):
    table = simulate(200, 4).table().assign(Ward=["East", "North", "Nrth", "West"] * 50)
    driver.open_file(cohort_file(tmp_path, table))
    levels = driver.edit_column("Ward").levels
    levels.list.setCurrentRow(2)
    driver.pick(levels.merge, "North")
    levels.list.setCurrentRow(2)
    driver.click(levels.up)
    driver.click(levels.up)
    driver.type(levels.rename, "Western")
    counts = list(column(driver, "Ward").levels.items())
    assert counts == [("Western", 50), ("East", 50), ("North", 100)]
    driver.click(levels.undo)
    assert list(column(driver, "Ward").levels) == ["East", "North", "Nrth", "West"]


def test_a_name_that_was_freed_and_taken_again_does_not_mix_two_levels():
    choice = merged(merged(ColumnChoice(), "A", "X"), "B", "A")
    assert merged(choice, "A", "Y").merges == {"A": "X", "B": "Y"}


def test_including_only_some_rows(driver, tmp_path):
    table = simulate(400, 4).table().assign(Ward=["East", "West"] * 200)
    driver.open_file(cohort_file(tmp_path, table))
    dialog = driver.open_dialog(driver.page.include)
    driver.pick(dialog.column, "Ward")
    driver.click(dialog.confirm)
    assert "Tick at least one" in driver.words(dialog)
    dialog.values.setCurrentRow(1)
    driver.qtbot.keyClick(dialog.values, Qt.Key.Key_Space)
    driver.click(dialog.confirm)
    for name in ("Marker 2", "Marker 1"):
        dialog = driver.open_dialog(driver.page.include)
        driver.pick(dialog.column, name)
        driver.type(dialog.lowest, "-0,5")
        driver.click(dialog.confirm)
    driver.click(driver.buttons("Remove", driver.page.filters)[1])
    rules = (RowFilter("Ward", ("West",)), RowFilter("Marker 1", lowest="-0.5"))
    assert driver.wizard.checker.draft.setup.include == rules

    driver.next()
    driver.set_outcome(*OUTCOME)
    driver.next()
    driver.confirm_predictors()
    driver.next()
    kept = ((table["Ward"] == "West") & (table["Marker 1"] >= -0.5)).sum()
    assert driver.words(driver.page.figures).splitlines()[:2] == ["Patients", str(kept)]


def test_undeclared_codes_in_a_real_spss_file(driver):
    driver.open_file(shared("formats/spss/pbc.sav"))
    driver.press("Not known in all")
    assert (column(driver, "CHOL").missing, column(driver, "PLATELET").missing) == (134, 11)
