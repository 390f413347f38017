"""Colours, type sizes and spacing. Light and dark follow the system."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from resources import ICONS

GAP, MARGIN, PAGE_MARGIN = 8, 16, 24  # pixels
SMALL, BODY, HEADING, LEAD, TITLE = 12, 14, 16, 20, 24  # type sizes in pixels
FAMILIES = ["Segoe UI", "Inter", "Noto Sans", "Liberation Sans", "Arial", "DejaVu Sans"]


@dataclass(frozen=True)
class Colours:
    page: str
    card: str
    text: str
    muted: str
    line: str
    field_line: str
    accent: str
    on_accent: str
    accent_tint: str
    good: str
    good_tint: str
    caution: str
    caution_tint: str
    error: str
    error_tint: str
    raises: str  # of risk
    lowers: str
    series: tuple[str, ...]  # told apart with any colour vision


LIGHT = Colours(
    page="#f3f6f8",
    card="#ffffff",
    text="#1c2a33",
    muted="#526370",
    line="#d9e0e5",
    field_line="#8596a3",
    accent="#0b5fa5",
    on_accent="#ffffff",
    accent_tint="#e3eef8",
    good="#17704a",
    good_tint="#e4f3eb",
    caution="#85560a",
    caution_tint="#fdf3dc",
    error="#b3261e",
    error_tint="#fbe9e7",
    raises="#c8511b",
    lowers="#1f74b8",
    series=("#0b5fa5", "#c8511b", "#1b8a6b", "#8e5aa8", "#a67c00", "#4aa3d8"),
)
DARK = Colours(
    page="#141a1f",
    card="#1e262d",
    text="#e7edf1",
    muted="#a3b2bd",
    line="#35424c",
    field_line="#6c7e8b",
    accent="#6cb4f0",
    on_accent="#0b1b29",
    accent_tint="#20374a",
    good="#6fd0a0",
    good_tint="#1b3329",
    caution="#f0c060",
    caution_tint="#3a311b",
    error="#f79a90",
    error_tint="#402423",
    raises="#f0925c",
    lowers="#6cb4f0",
    series=("#6cb4f0", "#f0925c", "#5fcfae", "#c79be0", "#e3c35a", "#a9d8f2"),
)


def colours() -> Colours:
    dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return DARK if dark else LIGHT


def font(size: int = BODY, *, bold: bool = False) -> QFont:
    chosen = QFont(FAMILIES)
    chosen.setPixelSize(size)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen


def apply(target: QApplication | QWidget) -> None:
    """Given a window, only it gets the style sheet.

    That builds pages several times faster: under the application's sheet, Qt restyles a new
    widget each time that it is put inside another.
    """
    QApplication.setStyle("Fusion")
    QApplication.setFont(font())
    target.setFont(font())  # a window that exists already has taken the system's
    recolour(target)


def recolour(target: QApplication | QWidget) -> None:
    QApplication.setPalette(_palette(colours()))
    sheets = (_style_sheet, _window_style_sheet, _wizard_style_sheet)
    target.setStyleSheet("".join(sheet(colours()) for sheet in sheets))


def _palette(c: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(c.card), QColor(c.page))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), c.text),
        ((role.Base, role.ToolTipBase), c.card),
        ((role.AlternateBase,), c.page),
        ((role.PlaceholderText,), c.muted),
        ((role.Highlight, role.Link, role.Accent), c.accent),
        ((role.HighlightedText,), c.on_accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    return palette


def _style_sheet(c: Colours) -> str:
    """Widgets choose a look with their `role` property, and a colour with `tone`."""
    tones = "".join(
        f"""
        QLabel[tone="{tone}"] {{ color: {colour}; }}
        QFrame[role="notice"][tone="{tone}"] {{
            background: {tint}; border-left: 4px solid {colour}; border-radius: 4px; }}
        """
        for tone, colour, tint in (
            ("note", c.accent, c.accent_tint),
            ("good", c.good, c.good_tint),
            ("caution", c.caution, c.caution_tint),
            ("error", c.error, c.error_tint),
        )
    )
    return f"""
        QLabel[role="title"] {{ font-size: {TITLE}px; font-weight: 600; }}
        QLabel[role="lead"] {{ font-size: {LEAD}px; font-weight: 600; }}
        QLabel[role="heading"] {{ font-size: {HEADING}px; font-weight: 600; }}
        QLabel[role="strong"] {{ font-weight: 600; }}
        QLabel[role="muted"] {{ color: {c.muted}; }}
        QLabel[role="small"] {{ color: {c.muted}; font-size: {SMALL}px; }}
        QFrame[role="card"] {{
            background: {c.card}; border: 1px solid {c.line}; border-radius: 8px; }}
        {tones}

        QPushButton {{
            background: {c.card}; border: 1px solid {c.field_line}; border-radius: 6px;
            padding: 7px 16px; outline: none; }}
        QPushButton:hover, QPushButton:checked {{ background: {c.accent_tint}; }}
        QPushButton:focus {{ border: 2px solid {c.accent}; padding: 6px 15px; }}
        QPushButton:disabled {{ color: {c.muted}; border-color: {c.line}; }}
        QPushButton[role="primary"] {{
            background: {c.accent}; color: {c.on_accent}; border-color: {c.accent};
            font-weight: 600; }}
        QPushButton[role="primary"]:focus {{ border-color: {c.text}; }}
        QPushButton[role="quiet"] {{
            background: transparent; color: {c.accent}; border: 2px solid transparent;
            padding: 3px 6px; }}
        QPushButton[role="quiet"]:hover {{ background: {c.accent_tint}; }}
        QPushButton[role="quiet"]:focus {{ border-color: {c.accent}; }}
        QPushButton[role="quiet"]:checked {{ background: {c.accent}; color: {c.on_accent}; }}
        QPushButton[role="quiet"]:checked:focus {{ border-color: {c.text}; }}

        QMenu {{ background: {c.card}; border: 1px solid {c.field_line}; padding: 4px; }}
        QMenu::item {{ padding: 6px 16px; border-radius: 4px; }}
        QMenu::item:selected {{ background: {c.accent}; color: {c.on_accent}; }}
        QMenu::item:disabled {{ color: {c.muted}; }}

        QLineEdit, QComboBox {{
            background: {c.card}; border: 1px solid {c.field_line}; border-radius: 6px;
            padding: 6px 8px; }}
        QLineEdit:focus, QComboBox:focus {{ border: 2px solid {c.accent}; padding: 5px 7px; }}
        QLineEdit:disabled, QComboBox:disabled {{ background: {c.page}; color: {c.muted}; }}
        QLineEdit[tone="caution"] {{ border: 2px solid {c.caution}; padding: 5px 7px; }}
        QLineEdit[tone="error"], QComboBox[tone="error"] {{
            border: 2px solid {c.error}; padding: 5px 7px; }}
        QComboBox {{ combobox-popup: 0; }}
        QComboBox::drop-down {{ border: none; width: 24px; }}
        QComboBox::down-arrow {{ image: url("{(ICONS / "chevron.svg").as_posix()}"); }}
        QComboBox QAbstractItemView {{ background: {c.card}; border: 1px solid {c.field_line}; }}

        QTableView {{
            background: {c.card}; border: 1px solid {c.line}; border-radius: 6px;
            gridline-color: {c.line}; selection-background-color: {c.accent_tint};
            selection-color: {c.text}; }}
        QHeaderView {{ background: transparent; }}
        QHeaderView::section, QTableCornerButton::section {{
            background: {c.card}; color: {c.muted}; border: none;
            border-bottom: 1px solid {c.line}; padding: 6px 8px; }}

        QTabWidget::pane {{ border: none; border-top: 1px solid {c.line}; }}
        QTabBar::tab {{
            background: transparent; color: {c.muted}; padding: 8px 16px;
            border-bottom: 3px solid transparent; }}
        QTabBar::tab:selected {{ color: {c.text}; border-bottom-color: {c.accent}; }}
        QTabBar::tab:focus {{ background: {c.accent_tint}; }}

        QProgressBar {{ background: {c.line}; border: none; border-radius: 3px; max-height: 6px; }}
        QProgressBar::chunk {{ background: {c.accent}; border-radius: 3px; }}

        QScrollArea, QScrollArea > QWidget > QWidget {{ background: transparent; border: none; }}
        QScrollBar {{ background: transparent; }}
        QScrollBar:vertical {{ width: 12px; }}
        QScrollBar:horizontal {{ height: 12px; }}
        QScrollBar::handle {{
            background: {c.field_line}; border-radius: 3px; margin: 3px;
            min-height: 24px; min-width: 24px; }}
        QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
        QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
    """


def _window_style_sheet(c: Colours) -> str:
    return f"""
        QFrame[role="side"] {{ background: {c.card}; border-right: 1px solid {c.line}; }}
        QFrame[role="rule"] {{ background: {c.line}; }}
        QFrame[role="job"] {{ background: {c.page}; border-radius: 8px; }}
        QLabel[role="flag"] {{
            background: {c.caution_tint}; color: {c.caution}; font-size: {SMALL}px;
            font-weight: 600; border-radius: 4px; padding: 3px 6px; }}
        QComboBox[role="strong"] {{ font-weight: 600; }}
        QToolTip {{ background: {c.card}; color: {c.text}; border: 1px solid {c.field_line}; }}
        QLabel#qt_msgbox_label {{ font-size: {HEADING}px; font-weight: 600; }}

        QPushButton[role="place"] {{
            background: transparent; border: 2px solid transparent; padding: 8px 10px;
            text-align: left; }}
        QPushButton[role="place"]:hover {{ background: {c.page}; }}
        QPushButton[role="place"]:checked {{
            background: {c.accent_tint}; color: {c.accent}; font-weight: 600; }}
        QPushButton[role="place"]:focus {{ border-color: {c.accent}; }}
        QPushButton[role="quiet"]:disabled {{ color: {c.muted}; }}

        QPushButton[role="option"] {{ padding: 6px 8px; }}
        /* Dashed, or the answer under the cursor would look as if it were chosen. */
        QPushButton[role="option"]:focus {{ border-style: dashed; padding: 5px 7px; }}
        QPushButton[role="option"][quiet="true"] {{
            color: {c.muted}; border-color: {c.line}; font-size: {SMALL}px; padding: 7px 8px; }}
        QPushButton[role="option"]:checked, QPushButton[role="option"][quiet="true"]:checked {{
            background: {c.accent}; color: {c.on_accent}; border-color: {c.accent}; }}
        QPushButton[role="option"]:checked:focus {{ border: 2px solid {c.text}; }}

        QTableView[role="list"] {{ outline: none; }}
        QTableView[role="list"]::item {{ border-bottom: 1px solid {c.line}; padding: 0 5px; }}
        QTableView[role="list"]::item:selected {{ background: {c.accent_tint}; color: {c.text}; }}
    """


def _wizard_style_sheet(c: Colours) -> str:
    tick = (ICONS / f"tick-{'dark' if c is DARK else 'light'}.svg").as_posix()
    return f"""
        QFrame[role="card"][tone="chosen"] {{ border: 2px solid {c.accent}; }}
        QFrame[role="drop"] {{
            background: {c.card}; border: 2px dashed {c.field_line}; border-radius: 8px; }}

        QTableView[role="preview"]::item {{ padding: 0 6px; }}
        QTableView[role="preview"]::item:selected {{
            background: {c.accent_tint}; color: {c.text}; }}
        QTableView[role="preview"] QHeaderView::section {{
            background: {c.page}; padding: 0 6px; }}
        QTableView::corner {{ background: transparent; border: none; }}
        QPushButton[role="small"] {{ padding: 4px 10px; }}
        QPushButton[role="small"]:focus {{ padding: 3px 9px; }}
        QListWidget {{
            background: {c.card}; border: 1px solid {c.field_line}; border-radius: 6px; }}
        QListWidget:focus {{ border-color: {c.accent}; }}
        QListWidget::item {{ padding: 4px; }}
        QListWidget::item:selected {{ background: {c.accent_tint}; color: {c.text}; }}

        QRadioButton, QCheckBox {{
            spacing: 6px; padding: 1px; border: 2px solid transparent; border-radius: 6px;
            outline: none; }}
        QRadioButton:focus, QCheckBox:focus {{ border-color: {c.accent}; }}
        QRadioButton::indicator, QCheckBox::indicator, QAbstractItemView::indicator {{
            width: 16px; height: 16px; background: {c.card}; border: 1px solid {c.field_line};
            border-radius: 4px; }}
        QRadioButton::indicator {{ border-radius: 9px; }}
        QRadioButton::indicator:checked {{ width: 8px; height: 8px; border: 5px solid {c.accent}; }}
        QCheckBox::indicator:checked, QAbstractItemView::indicator:checked {{
            background: {c.accent}; border-color: {c.accent}; image: url("{tick}"); }}
    """
