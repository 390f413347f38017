"""`prognoscope inspect`"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from cli import options
from cli.output import Answer, answering, problems_json, with_option
from core.blocks import Block, Table, Text
from core.reading.review import review
from core.reading.table import read_table
from core.review import ColumnSummary
from core.schema import show_number
from core.setup import FollowUp, Progression, Setup, Visits

LEVELS_SHOWN = 6


@options.with_options(
    options.SOURCE,
    options.READING,
    options.COLUMNS,
    options.COHORT,
    options.ROWS,
    options.FOLLOW_UP,
    options.STATES,
    options.STRUCTURE,
    options.VISITS,
    options.LANDMARK,
)
@click.command()
@click.argument("file")
@answering
def inspect(file: str, store_path: Path, **given: Any) -> Answer:
    """Show how a file is read. Given the outcome, also run the checks of `train`."""
    visits = Visits() if _any_of(options.VISITS + options.LANDMARK, given) else None
    states = Progression() if _any_of(options.STATES + options.STRUCTURE, given) else None
    setup = options.setup_from(Setup("", visits=visits, progression=states), given)
    table = read_table(options.source_from(file, given), setup.reading)
    summary, checked = table.summary(), review(table, setup)
    has_outcome = setup.outcome != FollowUp() or states is not None
    # The review knows which columns are used, so its word on a cell replaces the reader's.
    found = (*summary.problems, *(checked.problems if has_outcome else ()))
    problems = tuple({(each.column, each.message): each for each in found}.values())
    answer: dict[str, Any] = {
        "rows": summary.rows,
        "sheet": summary.source.sheet,
        "sheets": summary.sheets,
        "header_row": summary.source.header_row,
        "columns": [_column_json(column) for column in summary.columns],
        "left_out": checked.left_out,
        "flow": asdict(checked.flow) if checked.flow else None,
        "patients_needed": checked.patients_needed,
        "problems": problems_json(problems),
    }
    sheet = f' on the sheet "{summary.source.sheet}"' if summary.source.sheet else ""
    reading = f"{summary.rows:,} rows and {len(summary.columns):,} columns{sheet}."
    rows = tuple((c.name, c.kind, f"{c.missing:,}", _contents(c)) for c in summary.columns)
    blocks: list[Block] = [
        Table(Path(file).name, reading, ("Column", "Type", "Missing", "Values"), rows)
    ]
    if chart := checked.states:
        moves = tuple(
            (chart.boxes[a.source][0], chart.boxes[a.end][0], a.text) for a in chart.arrows
        )
        answer["moves"] = [
            {"from": source, "to": end, "patients": int(text.replace(",", ""))}
            for source, end, text in moves
        ]
        blocks.append(Table(chart.title, "", ("From", "To", "Patients"), moves))
    if checked.left_out:
        reasons = tuple(checked.left_out.items())
        blocks.append(Table("Left out", "These are not predictors.", ("Column", "Why"), reasons))
    context = click.get_current_context()
    blocks += [
        Text(with_option(p, context), "plain" if p.severity == "note" else p.severity)
        for p in problems
    ]
    return Answer(answer, blocks)


def _any_of(group: list[click.Option], given: options.Given) -> bool:
    return any(given[option.name or ""] for option in group)


def _column_json(column: ColumnSummary) -> dict[str, Any]:
    described: dict[str, Any] = {
        "name": column.name,
        "kind": column.kind,
        "missing": column.missing,
    }
    if column.kind == "category":
        described["levels"] = column.levels
    elif column.kind in ("number", "date"):
        described |= {"min": column.lowest, "max": column.highest}
    return described | {"label": column.label, "unit": column.unit}


def _contents(column: ColumnSummary) -> str:
    if column.kind == "category":
        levels = [f"{level} ({count:,})" for level, count in column.levels.items()]
        return "; ".join(levels[:LEVELS_SHOWN] + ["…"] * (len(levels) > LEVELS_SHOWN))
    if column.lowest is None or column.highest is None:
        return f"{column.distinct:,} distinct"
    ends = (column.lowest, column.highest)
    return " to ".join(end if isinstance(end, str) else show_number(end, 6) for end in ends)
