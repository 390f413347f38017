"""The chance of being in each state, from a hazard model for each arrow between states."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol, cast

import numpy as np

from core.arrays import Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.compiled import kernel, shares, summing_kernel
from core.states import Diagram, Standing

# "reset" counts from entering a state; "entry" does too, with the time of entering as a predictor.
Clock = Literal["forward", "reset", "entry"]
STEPS = 80
ROWS_AT_ONCE = 2048
CERTAIN = 1 - 1e-15
COMPETING = Diagram(("Event-free", "Event", "Competing event"), ((0, 1), (0, 2)))


class Hazard(Protocol):
    def risk(self, design: Floats, times: Floats) -> Floats:
        """Rows x ascending times: 1 - exp(-cumulative hazard)."""


class Cumulative(Protocol):
    def cumulative_hazard(self, design: Floats, times: Floats) -> Floats: ...


@dataclass(frozen=True)
class Seen:
    """A state in training: when, on its clock, it had 10 patients, and when it was entered."""

    first: float
    last: float
    entered: tuple[float, float]


@dataclass(frozen=True)
class Multistate:
    """Flows are worked out at its own `times` and joined by straight lines, so the times that are
    asked for change nothing. Those count from `standing.now`.
    """

    diagram: Diagram
    hazards: tuple[Hazard, ...]  # by arrow
    times: Floats  # from zero
    target: tuple[int, ...]  # `risk` is of reaching one of these; none of them follows another
    clock: Clock = "forward"
    entries: Floats = field(default_factory=lambda: np.zeros(1))  # times of entering, to try
    standing: Standing = field(default_factory=Standing)
    seen: dict[int, Seen] = field(default_factory=dict)  # the states that are not final

    def risk(self, design: Floats, times: Floats) -> Floats:
        """Rows x ascending times."""
        arrows = self.diagram.into(self.target)
        parts = [flows[arrows].sum(axis=0) for flows in self._flows(design, times)]
        return np.concatenate(parts).clip(0, 1)

    def occupation(self, design: Floats, times: Floats) -> Floats:
        """Rows x times x states. Ask for few of the one or the other."""
        start = np.eye(len(self.diagram.states))[self.standing.state]
        return np.concatenate(
            [occupation(self.diagram, start, flows) for flows in self._flows(design, times)]
        )

    def cumulative_hazard(
        self, arrow: int, design: Floats, times: Floats, entered: float | Floats = 0.0
    ) -> Floats:
        """Rows x times, on the arrow's own clock."""
        if self.clock == "forward" and self.diagram.arrows[arrow][0]:
            # No one is in a later state from time zero, so a risk from then would mean nothing.
            return cast(Cumulative, self.hazards[arrow]).cumulative_hazard(design, times)
        risk = self.hazards[arrow].risk(self.columns_for(arrow, design, entered), times)
        return -np.log1p(-risk.clip(max=CERTAIN))

    def columns_for(self, arrow: int, design: Floats, entered: float | Floats) -> Floats:
        """Under the "entry" clock, the time of entering is a last column, scaled like the rest."""
        if self.clock != "entry" or not self.diagram.arrows[arrow][0]:
            return design
        scaled = np.interp(entered, self.entries, np.linspace(-1.5, 1.5, len(self.entries)))
        return np.c_[design, np.broadcast_to(scaled, len(design))].astype(design.dtype)

    def net_risk(self, arrow: int, design: Floats, entered: Floats, stays: Floats) -> Floats:
        """Rows x stays: the chance of this move after entering, were it the only way out."""
        if self.clock != "forward" or not self.diagram.arrows[arrow][0]:
            return -np.expm1(-self.cumulative_hazard(arrow, design, stays, entered))
        hazards = np.concatenate(
            [
                interpolate(
                    self.times,
                    self.cumulative_hazard(arrow, design[rows], self.times),
                    entered[rows, None] + np.r_[0, stays],
                )
                for rows in shares(len(design), 1 + len(design) // ROWS_AT_ONCE)
            ]
        )
        return -np.expm1(hazards[:, :1] - hazards[:, 1:])

    def staying(self, state: int, design: Floats, entered: float, stay: float) -> Floats:
        """By row: the chance of still being in a state that long after entering it."""
        terms = (design, np.full(len(design), entered), np.array([stay]))
        risks = [self.net_risk(at, *terms)[:, 0] for at in self.diagram.out_of(state)]
        return np.prod(1 - np.array(risks), axis=0)

    def beyond_the_data(self, design: Floats, times: Floats) -> Floats:
        """Rows x times: the chance of outlasting, in a later state, all that training saw of it."""
        beyond, now = np.zeros((len(design), len(times))), self.standing.now
        for state in self.seen.keys() & self.diagram.after(self.standing.state):
            last = self.seen[state].last
            if self.clock == "forward":
                # Its hazard is zero from then on, so whoever is in it has outlasted the data.
                beyond += self.occupation(design, times)[..., state] * (now + times > last)
            elif times[-1] > last:
                early = replace(self, target=(state,)).risk(design, (times - last).clip(min=0))
                stays = self.staying(state, design, max(now, self.entries[0]), last)
                beyond += early * stays[:, None] * (times > last)
        return beyond

    def _flows(self, design: Floats, times: Floats) -> Iterator[Floats]:
        """Arrows x some rows x times: the share that has gone along each arrow by then."""
        own = self.times[: np.searchsorted(self.times, times[-1]) + 1]
        for rows in shares(len(design), 1 + len(design) // ROWS_AT_ONCE):
            yield interpolate(own, self._follow(design[rows], self.standing.now + own), times)

    def _follow(self, design: Floats, times: Floats) -> Floats:
        diagram, here = self.diagram, self.standing.state
        flows = np.zeros((len(diagram.arrows), len(design), len(times)))
        for state in (here, *diagram.after(here)):
            if not (out := diagram.out_of(state)):
                continue
            arriving = np.diff(flows[diagram.into((state,))].sum(axis=0), prepend=0)
            if state == here:
                flows[out] = self._from_here(out, design, times)
            elif self.clock == "forward":
                hazards = np.array([self.cumulative_hazard(at, design, times) for at in out])
                flows[out] = leave(_chances(hazards), arriving, through=0.5)
            else:
                flows[out] = self._after_stays(out, design, times, arriving)
        return flows

    def _from_here(self, out: list[int], design: Floats, times: Floats) -> Floats:
        entered = self.standing.entered
        own = times if self.clock == "forward" else times - entered
        hazards = np.array([self.cumulative_hazard(at, design, own, entered) for at in out])
        return leave(_chances(hazards - hazards[..., :1] * (times[0] > 0)), start=1.0)

    def _after_stays(
        self, out: list[int], design: Floats, times: Floats, arriving: Floats
    ) -> Floats:
        """Those who arrive in a step, taken at its middle, leave by how long they have stayed."""
        arrivals = (times + np.r_[times[0], times[:-1]]) / 2
        stays = self.times[: len(times)]
        place, share = _places(stays, times - arrivals[:, None])
        flows = np.zeros((len(out), *arriving.shape))
        for entered, unit in zip(self.entries.tolist(), np.eye(len(self.entries)), strict=True):
            theirs = arriving * np.interp(arrivals, self.entries, unit)
            if theirs.any():
                hazards = [self.cumulative_hazard(at, design, stays, entered) for at in out]
                gone = leave(_chances(np.array(hazards)), start=1.0)
                for flow, by_stay in zip(flows, gone, strict=True):
                    _convolve(theirs.T.copy(), by_stay.T.copy(), place, share, flow)
        return flows


def step_times(ends: Sequence[Floats], exact_at: Sequence[float]) -> Floats:
    """Zero, `exact_at`, and times that cut each set of event times, and all time, evenly."""
    last = max(each.max(initial=0) for each in (*ends, np.array(exact_at)))
    cuts = np.linspace(0, 1, max(3 * STEPS // (4 * len(ends)), 8))
    ranked = [np.quantile(each, cuts, method="lower") for each in ends if len(each)]
    return np.unique(np.concatenate([*ranked, np.linspace(0, last, STEPS // 4), exact_at]))


def competing_risks(
    event: Hazard, competing: Hazard, outcome: TimeToEvent, exact_at: Sequence[float]
) -> Multistate:
    """Its risk is the event's cumulative incidence; with the target 2, the competing event's."""
    assert outcome.competing is not None
    times = step_times([outcome.time[outcome.event], outcome.time[outcome.competing]], exact_at)
    return Multistate(COMPETING, (event, competing), times, (1,))


def leave(
    chances: Floats, arriving: Floats | None = None, start: float = 0.0, through: float = 0.0
) -> Floats:
    """The product integral for one state: the share gone along each of its arrows, by step.

    `chances` (arrows x rows x steps) are of leaving in a step. Whoever arrives in a step meets
    the share `through` of its chances.
    """
    flows = np.empty(chances.shape)
    arriving = np.zeros(chances.shape[1:]) if arriving is None else arriving
    _leave(np.ascontiguousarray(chances), np.ascontiguousarray(arriving), start, through, flows)
    return flows


def occupation(diagram: Diagram, start: Floats, flows: Floats) -> Floats:
    """Rows x times x states, from the flows along the arrows."""
    unit = np.eye(len(diagram.states))
    moves = np.array([unit[end] - unit[source] for source, end in diagram.arrows])
    return (start + np.moveaxis(flows, 0, -1) @ moves).clip(0, 1)


def interpolate(known: Floats, values: Floats, times: Floats) -> Floats:
    """Along the last axis. `times` may have a row for each row of the values."""
    place, share = _places(known, times)
    shape = (*values.shape[:-1], times.shape[-1])
    low, high = (
        np.take_along_axis(values, np.broadcast_to(at, shape), axis=-1)
        for at in (place, np.minimum(place + 1, len(known) - 1))
    )
    return low + share * (high - low)


def _places(known: Floats, times: Floats) -> tuple[Integers, Floats]:
    share, place = np.modf(np.interp(times, known, np.arange(len(known))))
    return place.astype(np.int64), share


def _chances(hazards: Floats) -> Floats:
    """From cumulative hazards, each taken as constant within a step."""
    rises = np.diff(hazards, prepend=0).clip(min=0)
    total = rises.sum(axis=0)
    return rises * (-np.expm1(-total) / np.maximum(total, 1e-300))


@kernel
def _leave(chances: Floats, arriving: Floats, start: float, through: float, flows: Floats) -> None:
    arrows, rows, steps = chances.shape
    for row in range(rows):
        there = start
        for step in range(steps):
            exposed = there + through * arriving[row, step]
            there += arriving[row, step]
            for arrow in range(arrows):
                gone = exposed * chances[arrow, row, step]
                there -= gone
                flows[arrow, row, step] = gone + (flows[arrow, row, step - 1] if step else 0.0)


@summing_kernel
def _convolve(arriving: Floats, gone: Floats, place: Integers, share: Floats, flow: Floats) -> None:
    """The first two are steps x rows; `place` and `share` find each stay among those of `gone`."""
    steps, rows = arriving.shape
    total = np.empty(rows)
    for step in range(steps):
        total[:] = 0.0
        for arrival in range(step + 1):
            low, part = place[arrival, step], share[arrival, step]
            high = min(low + 1, len(gone) - 1)
            for row in range(rows):
                by_then = gone[low, row] + part * (gone[high, row] - gone[low, row])
                total[row] += arriving[arrival, row] * by_then
        for row in range(rows):
            flow[row, step] += total[row]
