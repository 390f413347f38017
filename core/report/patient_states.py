"""One patient's course through the states, as a doctor reads it."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Integers
from core.blocks import Axis, Block, Curves, IconArray, Stack, Table, Text
from core.model import TrainedModel
from core.prediction import Assessment
from core.report.patient import patient_result
from core.report.wording import duration, listed, percent
from core.schema import show_number
from core.states import Diagram, Standing


@dataclass(frozen=True)
class Course:
    model: TrainedModel  # as asked from `standing`, about `target`
    diagram: Diagram
    standing: Standing
    target: int
    reaching: Assessment
    times: Floats  # from now
    chances: Floats  # times x states

    @property
    def at_horizon(self) -> Floats:
        return self.chances[self.times.searchsorted(self.reaching.horizon)]

    @property
    def expected_stays(self) -> Floats:
        """The mean time in each state, from now to the horizon."""
        until = self.times <= self.reaching.horizon
        return np.asarray(np.trapezoid(self.chances[until], self.times[until], axis=0))

    @property
    def possible(self) -> tuple[int, ...]:
        return self.standing.state, *self.diagram.after(self.standing.state)


def course_result(course: Course) -> tuple[Block, ...]:
    """The result for reaching one state, with its charts of risk replaced by those of states."""
    lead, about, *rest = patient_result(course.model, course.reaching)
    assert isinstance(about, Text)
    blocks = [lead, Text(f"{_standing(course)} {about.text}")]
    for block in rest:
        if isinstance(block, IconArray):
            blocks += [_icons(course), _stack(course), _table(course)]
        elif not isinstance(block, Curves):
            blocks.append(block)
    return tuple(blocks)


def _standing(course: Course) -> str:
    here, setup = course.standing, course.model.setup
    name = course.diagram.states[here.state]
    if here == Standing():
        return f'For a patient in "{name}" at the start of follow-up.'
    stay = f" for {duration(here.now - here.entered, setup)}" * bool(here.state)
    return f'From now, for a patient in "{name}"{stay}, {duration(here.now, setup)} into follow-up.'


def _when(course: Course) -> str:
    return duration(course.reaching.horizon, course.model.setup)


def _in_100(chances: Floats, here: int) -> Integers:
    """Whole people who add up to 100. Later states round as the headline does, if they can."""
    whole = np.round(100 * chances).astype(int)
    whole[here] += 100 - whole.sum()
    if whole[here] >= 0:
        return whole
    whole = np.floor(100 * chances + 1e-9).astype(int)
    whole[np.argsort(whole - 100 * chances, kind="stable")[: 100 - whole.sum()]] += 1
    return whole


def _icons(course: Course) -> IconArray:
    here, *later = course.possible
    names, counts = course.diagram.states, _in_100(course.at_horizon, here).tolist()
    # The last state first, so that it keeps its colour wherever the patient stands.
    groups = [(names[state], counts[state]) for state in reversed(later)]
    return IconArray(
        "100 similar patients",
        f"Where they were after {_when(course)}.",
        (*groups, (f"{names[here]}, as now", counts[here])),
    )


def _stack(course: Course) -> Stack:
    names, then = course.diagram.states, course.at_horizon
    chances = [f"{names[state]} {percent(then[state], 1)}" for state in course.possible]
    return Stack(
        "The chance of each state over time",
        f"After {_when(course)}: {listed(chances)}.",
        Axis(
            f"Time from now ({course.model.setup.outcome.time_unit})", low=0, high=course.times[-1]
        ),
        Axis("Chance", percent=True, low=0, high=1),
        course.times,
        {names[state]: course.chances[:, state].copy() for state in course.possible},
        ((course.reaching.horizon, _when(course)),),
    )


def _table(course: Course) -> Table:
    unit, stays = course.model.setup.outcome.time_unit, course.expected_stays
    decimals = int(course.reaching.horizon < 100) + int(course.reaching.horizon < 10)
    rows = tuple(
        (
            course.diagram.states[state],
            percent(course.at_horizon[state], 1),
            show_number(round(stays[state], decimals)),
        )
        for state in course.possible
    )
    reading = "The time is an average over similar patients, not a forecast for this one."
    columns = ("State", "Chance at the end", f"Time in it ({unit})")
    return Table(f"The next {_when(course)}", reading, columns, rows)
