"""How the wizard words what the reader found."""

from core.report.wording import listed
from core.review import ColumnSummary
from core.schema import show_number

KINDS = {
    "number": "Number",
    "category": "Category",
    "date": "Date",
    "identifier": "Identifier",
    "text": "Free text",
}
CONVENTIONS = {
    "date_order": {"day-first": "Day first (31/12)", "month-first": "Month first (12/31)"},
    "decimal_mark": {"point": "Decimal point (1.5)", "comma": "Decimal comma (1,5)"},
}
LEVELS_NAMED = 6


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def values_of(column: ColumnSummary) -> str:
    if column.kind == "category":
        return listed(list(column.levels), LEVELS_NAMED)
    if column.lowest is None or column.highest is None:
        return count(column.distinct, "different value")
    low, high = (
        edge if isinstance(edge, str) else show_number(edge, 4)
        for edge in (column.lowest, column.highest)
    )
    return f"{low} to {high}"


def title_of(column: ColumnSummary) -> str:
    """Its label, unless the name in the file says as much."""
    return column.name if column.label in column.name else column.label


def both_names(column: ColumnSummary) -> str:
    return "\n".join(dict.fromkeys((title_of(column), column.name)))
