"""Which moves between states a set-up allows, before any patient is looked at."""

import re
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from core.problems import refusal
from core.reading.cells import quoted
from core.reading.names import listed, name_key, offer
from core.setup import Progression
from core.states import Diagram

_DEATH = re.compile(r"(death|dead|died|deceased)\b(?!.*\bor\b).*", re.IGNORECASE)
_ANY_DEATH = re.compile("death|dead|died|deceased", re.IGNORECASE)


def in_order(progression: Progression) -> Progression:
    """With tidy names, and every chosen arrow leading to a later state. Raises `Refusal`."""
    states = tuple(replace(state, name=state.name.strip()) for state in progression.states)
    progression = replace(progression, states=states, first=progression.first.strip())
    _check_names(names := names_of(progression))
    if progression.structure != "chosen":
        return progression
    if not progression.arrows:
        raise refusal("No arrow is chosen.", "Choose the moves that are possible.", field="arrows")
    arrows = {(_place(source, names), _place(end, names)) for source, end in progression.arrows}
    if any(end == 0 for _, end in arrows):
        message = f"An arrow leads back to {quoted(names[0])}, where follow-up begins."
        raise refusal(message, "Make the return a state of its own.", field="arrows")
    return replace(
        progression,
        states=tuple(states[at - 1] for at in _sorted(arrows, len(names))[1:]),
        arrows=tuple((names[source], names[end]) for source, end in sorted(arrows)),
    )


def names_of(progression: Progression) -> tuple[str, ...]:
    return (progression.first, *(state.name for state in progression.states))


def diagram_of(progression: Progression) -> Diagram:
    """Of a reviewed or stored set-up, whose arrows are filled in."""
    names = names_of(progression)
    arrows = ((names.index(source), names.index(end)) for source, end in progression.arrows)
    return Diagram(names, tuple(sorted(arrows)))


def with_arrows(progression: Progression, diagram: Diagram) -> Progression:
    names = diagram.states
    return replace(progression, arrows=tuple((names[a], names[b]) for a, b in diagram.arrows))


def allowed(progression: Progression) -> Diagram | None:
    """None if the patients are to decide."""
    names = names_of(progression)
    if progression.structure == "progressive":
        return Diagram(names, tuple(pairwise(range(len(names)))))
    if progression.structure == "competing":
        return Diagram(names, tuple((0, end) for end in range(1, len(names))))
    return diagram_of(progression) if progression.structure == "chosen" else None


def on_diagram(trained: Progression, given: Progression | None) -> Progression:
    """A model's states and arrows, read from the columns that `given` names for any of them."""
    states = {name_key(state.name): state for state in trained.states}
    for state in given.states if given else ():
        if (key := name_key(state.name)) not in states:
            remedy = f"Its states are {listed(each.name for each in trained.states)}."
            raise refusal(f"The model has no state {quoted(state.name)}.", remedy, field="states")
        states[key] = replace(state, name=states[key].name)
    return replace(trained, states=tuple(states.values()))


def final_phrase(diagram: Diagram) -> str:
    """Completes "12 in 100 similar patients ..." for reaching any final state."""
    names = [diagram.states[state] for state in diagram.final]
    if all(map(_DEATH.fullmatch, names)) and (len(names) > 1 or _ANY_DEATH.fullmatch(names[0])):
        return "died"
    return "reached " + " or ".join(f'"{name}"' for name in names)


def _check_names(names: tuple[str, ...]) -> None:
    if len(names) == 1:
        raise refusal("No state is given.", "Add each, in order of progression.", field="states")
    if not all(names):
        field = "states" if names[0] else "first"
        raise refusal("A state has no name.", "Name it.", field=field)
    keys = list(map(name_key, names))
    for name, key in zip(names, keys, strict=True):
        if keys.count(key) > 1:
            raise refusal(f"Two states are named {quoted(name)}.", "Rename one.", field="states")


def _place(name: str, names: tuple[str, ...]) -> int:
    keys = list(map(name_key, names))
    if name_key(name) not in keys:
        message = f"An arrow names {quoted(name)}, which is not a state."
        raise refusal(message, offer(name, names, "states"), field="arrows")
    return keys.index(name_key(name))


def _sorted(arrows: set[tuple[int, int]], size: int) -> list[int]:
    """The states in the order given, except where an arrow asks for another."""
    sorter = TopologicalSorter({at: [a for a, b in arrows if b == at] for at in range(size)})
    try:
        sorter.prepare()
    except CycleError:
        remedy = "Remove one, or make the return a state of its own."
        raise refusal("The arrows go round in a circle.", remedy, field="arrows") from None
    order, ready = list[int](), list[int]()
    while sorter.is_active():
        ready = sorted([*ready, *sorter.get_ready()])
        order.append(ready.pop(0))
        sorter.done(order[-1])
    return order
