"""A document as one HTML file that needs no other file and runs nothing."""

from collections.abc import Sequence

from core.blocks import Block, Chart, Facts, Section, Table, Text
from core.report.document import Document
from gui import theme
from gui.charts.grid import figure_columns
from gui.charts.kinds import figure_of
from gui.charts.lettering import printable
from gui.charts.pages import WIDTH
from gui.charts.prose import FACT_SHARE, NOTICES, heading_of
from gui.charts.svg import FONT_STACK, as_svg, escaped
from gui.theme import LIGHT

NOTICE_STYLES = "".join(
    f".{tone} {{ border-color: {colour}; background: {tint}; }}\n"
    for tone, (colour, tint) in NOTICES.items()
)
STYLE = f"""
html {{ color-scheme: only light; background: {LIGHT.page}; print-color-adjust: exact; }}
body {{ max-width: {WIDTH}px; margin: 24px auto; padding: 40px min(48px, 5vw);
  background: {LIGHT.card}; color: {LIGHT.text}; font: {theme.BODY}px/1.45 {FONT_STACK};
  overflow-wrap: break-word; }}
header {{ border-top: 4px solid {LIGHT.accent}; padding-top: 14px; }}
h1, h2, h3, th, strong {{ font-weight: 600; }}
h1, h2, h3, .reading {{ break-after: avoid; }}
h1 {{ font-size: {theme.TITLE}px; margin: 0; }}
h2 {{ font-size: {theme.LEAD}px; color: {LIGHT.accent}; margin: 32px 0 14px;
  border-bottom: 1px solid {LIGHT.line}; }}
h3 {{ font-size: {theme.HEADING}px; margin: 0 0 2px; }}
p, dd {{ margin: 0; white-space: pre-line; }}
.block {{ margin: 0 0 22px; }}
.lead {{ font-size: {theme.LEAD}px; font-weight: 600; }}
.muted, .reading, dt, footer {{ color: {LIGHT.muted}; }}
.reading {{ font-size: 13px; margin-bottom: 10px; }}
.notice {{ border-left: 4px solid; padding: 10px 12px; }}
{NOTICE_STYLES}
figure, tr, dl div, .notice {{ break-inside: avoid; }}
svg {{ display: block; max-width: 100%; height: auto; overflow: visible; }}
dl {{ margin: 0; }}
dl div {{ display: grid; grid-template-columns: {FACT_SHARE:.0%} minmax(0, 1fr); padding: 7px 0;
  border-bottom: 1px solid {LIGHT.line}; }}
dt {{ padding-right: 16px; }}
.table {{ overflow-x: auto; }}
table {{ width: 100%; border-collapse: collapse; font-size: 13px; }}
th, td {{ padding: 5px 8px; text-align: left; }}
th {{ vertical-align: bottom; border-bottom: 1px solid {LIGHT.field_line}; }}
td {{ vertical-align: top; border-bottom: 1px solid {LIGHT.line}; white-space: pre-wrap; }}
.figures {{ text-align: right; font-variant-numeric: tabular-nums; }}
footer {{ font-size: {theme.SMALL}px; border-top: 1px solid {LIGHT.line}; padding-top: 8px; }}
@media print {{
  html {{ background: none; }}
  body {{ margin: 0; padding: 0; max-width: none; font-size: 9pt; line-height: 1.35; }}
  table, .reading {{ font-size: 8.5pt; }}
  h2 {{ margin-top: 20px; }}
  .block {{ margin-bottom: 16px; }}
  svg {{ width: 100%; max-height: 230mm; }}
  .table {{ overflow: visible; }}
  .facts-sheet + section {{ break-before: page; }}
}}
"""


def as_html(document: Document) -> str:
    sections = [
        _section(section, facts_sheet=index == 0 and document.opens_with_facts)
        for index, section in enumerate(document.sections)
    ]
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            _tag("title", document.title),
            f"<style>{STYLE}{_page_style(document.footer)}</style>\n</head>\n<body>",
            f"<header>{_tag('h1', document.title)}{_tag('p', document.subtitle, 'muted')}</header>",
            *sections,
            _tag("footer", document.footer),
            "</body>\n</html>\n",
        ]
    )


def _page_style(footer: str) -> str:
    # Anything that could end the string, or the style element, is written as its code.
    quoted = "".join(c if c.isalnum() or c == " " else f"\\{ord(c):x} " for c in printable(footer))
    look = f"font: 8pt {FONT_STACK}; color: {LIGHT.muted};"
    return f"""@page {{ size: A4; margin: 16mm 17mm 22mm;
  @bottom-left {{ content: "{quoted}"; {look} }}
  @bottom-right {{ content: "Page " counter(page) " of " counter(pages); {look}
    white-space: nowrap; }} }}
"""


def _tag(name: str, text: str, look: str = "") -> str:
    """Nothing at all for no text."""
    return text and f"<{name}{_classed(look)}>{escaped(text)}</{name}>"


def _classed(look: str) -> str:
    return look and f' class="{look}"'


def _section(section: Section, facts_sheet: bool) -> str:
    opening = f"<section{_classed('facts-sheet' if facts_sheet else '')}>"
    return "\n".join(
        [opening, _tag("h2", section.title), *map(_block, section.blocks), "</section>"]
    )


def _block(block: Block) -> str:
    match block:
        case Text(tone=tone) if tone in NOTICES:
            words = _tag("strong", heading_of(block)) + _tag("p", block.text)
            return f'<div class="block notice {tone}">{words}</div>'
        case Text():
            content = _tag("h3", block.title) + _tag("p", block.text, block.tone)
        case Facts():
            facts = (
                f"<div><dt>{escaped(a)}</dt><dd>{escaped(b)}</dd></div>" for a, b in block.facts
            )
            content = f"{_tag('h3', block.title)}<dl>{''.join(facts)}</dl>"
        case Table():
            content = f'{_caption(block)}<div class="table">{_table(block)}</div>'
        case _:
            svg = as_svg(
                figure_of(block, WIDTH).sheet(LIGHT), block.title, block.reading, inline=True
            )
            return f'<figure class="block"><figcaption>{_caption(block)}</figcaption>{svg}</figure>'
    return f'<div class="block">{content}</div>'


def _caption(block: Chart | Table) -> str:
    return _tag("h3", block.title) + _tag("p", block.reading, "reading")


def _table(table: Table) -> str:
    looks = [_classed("figures" if flag else "") for flag in figure_columns(table)]

    def row(cells: Sequence[str], name: str) -> str:
        pairs = zip(cells, looks, strict=True)
        return f"<tr>{''.join(f'<{name}{look}>{escaped(t)}</{name}>' for t, look in pairs)}</tr>\n"

    body = "".join(row(cells, "td") for cells in table.rows)
    return f"<table><thead>{row(table.columns, 'th')}</thead><tbody>{body}</tbody></table>"
