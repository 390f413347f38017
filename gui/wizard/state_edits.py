"""Changes to the list of states that keep the chosen arrows in step. No Qt."""

from dataclasses import replace
from itertools import combinations
from typing import Any

from core.setup import Progression, State

UNANSWERED = Progression((State(""), State("")))


def possible_arrows(progression: Progression) -> list[tuple[str, str]]:
    return list(combinations(dict.fromkeys(filter(None, _names(progression))), 2))


def is_answered(state: State) -> bool:
    return bool(state.name and state.time and (state.reached or not state.status))


def changed(progression: Progression, at: int, **choices: Any) -> Progression:
    states = list(progression.states)
    states[at] = replace(states[at], **choices)
    return _renamed(progression, replace(progression, states=tuple(states)))


def with_first(progression: Progression, name: str) -> Progression:
    return _renamed(progression, replace(progression, first=name))


def added(progression: Progression) -> Progression:
    return replace(progression, states=(*progression.states, State("")))


def removed(progression: Progression, at: int) -> Progression:
    return _with_states(progression, [*progression.states[:at], *progression.states[at + 1 :]])


def swapped(progression: Progression, one: int, other: int) -> Progression:
    states = list(progression.states)
    states[one], states[other] = states[other], states[one]
    return _with_states(progression, states)


def with_arrow(progression: Progression, arrow: tuple[str, str], on: bool) -> Progression:
    others = tuple(each for each in progression.arrows if each != arrow)
    return replace(progression, arrows=(*others, arrow) if on else others)


def _with_states(progression: Progression, states: list[State]) -> Progression:
    progression = replace(progression, states=tuple(states))
    forward = possible_arrows(progression)
    return replace(progression, arrows=tuple(a for a in progression.arrows if a in forward))


def _renamed(old: Progression, new: Progression) -> Progression:
    names = dict(zip(_names(old), _names(new), strict=True))
    arrows = tuple((names.get(a, a), names.get(b, b)) for a, b in old.arrows)
    return _with_states(replace(new, arrows=arrows), list(new.states))


def _names(progression: Progression) -> list[str]:
    return [progression.first] + [state.name for state in progression.states]
