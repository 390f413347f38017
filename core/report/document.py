"""A report as plain data, ready to be printed."""

from dataclasses import dataclass
from typing import Literal

from core.blocks import Facts, Section

ReportKind = Literal["full", "facts", "card"]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    footer: str  # on every page: the model's name, version and validation status
    sections: tuple[Section, ...]

    @property
    def opens_with_facts(self) -> bool:
        """A first section that holds facts is handed out alone, so it has a page to itself."""
        opening = self.sections[0].blocks if self.sections else ()
        return any(isinstance(block, Facts) for block in opening)
