"""A stored model as lists show it, without loading it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Listing:
    id: int
    name: str
    version: int
    study: str
    question: str  # what it predicts, in a few words
    patients: int
    events: int
    headline: str  # "C 0.76 (0.71 to 0.81)"
    # It changes when the model is validated again, and the listing is still the same model's.
    status: str = field(compare=False)  # how it was validated, in a few words
    example: bool
    created: str  # ISO 8601, with the time zone

    @property
    def identity(self) -> str:
        """Goes with every result and every print."""
        example = " An example, not for clinical use." if self.example else ""
        return f'Model "{self.name}", version {self.version}. {self.status}.{example}'
