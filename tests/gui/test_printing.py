"""Reports as PDF and as a web page."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest

from core.blocks import Bar, Section, Table, Text
from core.problems import Refusal
from core.report.document import Document
from gui import theme
from gui.charts.grid import figure_columns
from gui.charts.pages import HEIGHT, WIDTH, paginate
from gui.charts.sheet import Label
from gui.printing import write_document
from tests.gui import blocks

pytestmark = pytest.mark.usefixtures("qapp")


def of_blocks(*content):
    return Document("Report", "", "Footer", (Section("Results", content),))


def words_by_page(document):
    """It also checks that nothing runs off a page."""
    pages = []
    for page in paginate(document):
        pages.append([])
        for sheet, top, zoom in page.placed:
            assert top + sheet.height * zoom <= HEIGHT + 0.01 and sheet.width * zoom <= WIDTH + 0.01
            pages[-1] += [mark.text for mark in sheet.marks if isinstance(mark, Label)]
    return pages


class WebPage(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, text):
        self.texts.append(text)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler to read the PDF")
def test_a_pdf_has_selectable_text_and_a_numbered_footer_on_every_page(tmp_path):
    document = blocks.report(Section("Patient", (blocks.waterfall(blocks.AWKWARD),)))
    write_document(document, tmp_path / "report.pdf")
    text = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], encoding="utf-8")
    pages = text.split("\f")[:-1]
    assert len(pages) >= 3
    for number, page in enumerate(pages, start=1):
        assert document.footer in page and f"Page {number} of {len(pages)}" in page
    assert blocks.AWKWARD in text and "2.18 (1.29 to 3.69)" in text


def test_a_pdf_is_a4_and_vector_and_needs_no_display_or_application(tmp_path):
    script = (
        "import pathlib, sys\n"
        "from gui.printing import write_document\n"
        "from tests.gui import blocks\n"
        "for name in sys.argv[1:]: write_document(blocks.report(), pathlib.Path(name))"
    )
    bare = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"}
    command = [sys.executable, "-c", script, tmp_path / "a.html", tmp_path / "a.PDF"]
    subprocess.run(command, cwd=Path(__file__).parents[2], env=bare, check=True)
    content = (tmp_path / "a.PDF").read_bytes()
    assert re.search(rb"/MediaBox \[0 0 595\S* 842", content) and b"/Subtype /Image" not in content
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.PDF", "a.html"]


@pytest.mark.parametrize("sentences", [1, 30, 60])
def test_the_facts_sheet_has_exactly_the_first_page(sentences):
    document = blocks.report()
    note = Text("The model was checked on other patients. " * sentences + "\nEnd of the facts.")
    facts = Section("Model facts", (blocks.facts(), blocks.cohort_table(), note))
    first, second, *_ = words_by_page(replace(document, sections=(facts, document.sections[1])))
    assert first[-1] == "End of the facts." and second[0] == "Performance"


def test_short_sections_share_a_page():
    sections = tuple(Section(title, (Text("Brief."),)) for title in "ABC")
    assert len(words_by_page(Document("Report", "", "", sections))) == 1


@pytest.mark.parametrize("lines", range(24, 56, 3))
def test_a_heading_stays_with_its_chart(lines):
    chart, filler = blocks.importance(), Text("\n".join(["Line"] * lines))
    sections = (Section("First", (filler,)), Section("Explanation", (chart,)))
    pages = words_by_page(Document("Report", "", "", sections))
    (page,) = (page for page in pages if "Explanation" in page)
    assert {chart.title, chart.reading, chart.axis.title} <= set(page)


def test_a_long_table_continues_under_its_headings():
    table = blocks.long_table(100)
    pages = words_by_page(of_blocks(table))
    assert len(pages) > 2
    for page in pages[1:]:
        assert page[:4] == ["Every patient (continued)", *table.columns]
    printed = [word for page in pages for word in page if re.fullmatch(r"P\d+", word)]
    assert printed == [row[0] for row in table.rows]


def test_a_wide_table_is_printed_in_parts_that_each_name_the_row():
    cells = tuple(f"0.{n}0000000000" for n in range(50, 62))
    table = Table("Wide", "", ("Measure", *map(str, range(12))), (("AUC", *cells),))
    (page,) = words_by_page(of_blocks(table))
    assert page.count("AUC") == page.count("Wide (continued)") + 1 > 1
    assert set(cells) <= set(page)


def test_intervals_go_under_their_estimates_before_a_table_is_split():
    row = ("Elastic-net Cox regression", *["−0.002 (−0.012 to 0.007)"] * 4)
    (page,) = words_by_page(of_blocks(Table("Compared", "", tuple("ABCDE"), (row,))))
    assert page.count("(−0.012 to 0.007)") == 4 and "Compared (continued)" not in page


def test_a_chart_of_many_rows_continues_on_the_same_axis():
    bars = tuple(Bar(f"Gene {n}", 0.1 / n) for n in range(1, 74))
    pages = words_by_page(of_blocks(replace(blocks.importance(), bars=bars)))
    assert [w for page in pages for w in page if w.startswith("Gene")] == [b.label for b in bars]
    assert len(pages) > 1 and all("10%" in page for page in pages)


def test_only_columns_of_figures_are_set_flush_right():
    rows = (("1", "North", "0.71 (0.66 to 0.75)", "<0.001"), ("2", "5 West", "Not estimable", ""))
    table = Table("", "", ("Fold", "Site", "C", "P"), rows)
    assert figure_columns(table) == [False, False, True, True]


def test_a_web_page_stands_alone_in_light_colours_and_keeps_text_as_text(tmp_path, monkeypatch):
    monkeypatch.setattr(theme, "colours", lambda: theme.DARK)
    words = f"</style><script>{blocks.AWKWARD}"
    content = (
        *blocks.charts_named(blocks.AWKWARD),
        blocks.cohort_table(words),
        replace(blocks.facts(), facts=((words, words),)),
        Text(words, "caution", words),
        Text(words, title=words),
    )
    write_document(Document(words, words, words, (Section(words, content),)), tmp_path / "a.html")
    source = (tmp_path / "a.html").read_text("utf-8")
    page = WebPage(source)
    assert page.tags.count("svg") == 8 and page.texts.count(words) == 12
    assert not {"b", "script", "link", "img"} & set(page.tags)
    assert not {"src", "href"} & page.attributes and not re.search(r"url\(|https?:", source)
    assert theme.LIGHT.raises in source and theme.DARK.raises not in source


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("report.docx", "End the name in .pdf or .html"),
        ("gone/report.pdf", "its folder does not exist"),
        ("folder.pdf", "belongs to a folder"),
    ],
)
def test_a_path_that_will_not_do_is_refused_and_nothing_is_left(tmp_path, name, reason):
    (tmp_path / "folder.pdf").mkdir()
    with pytest.raises(Refusal, match=reason):
        write_document(of_blocks(Text("Words")), tmp_path / name)
    assert [path.name for path in tmp_path.rglob("*")] == ["folder.pdf"]


def test_a_full_disk_leaves_the_earlier_report(tmp_path, monkeypatch):
    def half_written(path, content):
        path.write_text("Half")
        raise OSError(28, "No space left on device")

    (tmp_path / "report.html").write_text("Earlier")
    monkeypatch.setattr(Path, "write_bytes", half_written)
    with pytest.raises(Refusal, match="no space left"):
        write_document(of_blocks(Text("Words")), tmp_path / "report.html")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Earlier"]
