"""How far a long job has come."""

import threading
from collections.abc import Callable

Report = Callable[[float, str], None]  # the share done, and what is being done


class Meter:
    """A stretch of a job, which can be split further. Parts may advance on different threads."""

    def __init__(
        self, report: Report | None = None, span: float = 1.0, whole: "Meter | None" = None
    ) -> None:
        self._report, self._span, self._whole = report, span, whole
        self._lock = threading.Lock()
        self._done = 0.0
        self._stage = ""

    def split(self, *weights: float) -> list["Meter"]:
        total = sum(weights) or 1.0
        return [Meter(span=self._span * weight / total, whole=self) for weight in weights]

    def begin(self, stage: str) -> None:
        self._add(0.0, stage)

    def advance(self, share: float = 1.0) -> None:
        """By a share of this stretch; by default, to its end."""
        self._add(min(share * self._span, max(self._span - self._done, 0.0)))

    def _add(self, amount: float, stage: str = "") -> None:
        with self._lock:
            self._done += amount
            self._stage = stage or self._stage
            if self._report:
                self._report(min(self._done, 1.0), self._stage)
        if self._whole:
            self._whole._add(amount, stage)
