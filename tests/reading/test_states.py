"""Reading an outcome from states."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core.problems import Refusal
from core.reading.cohorts import build_cohort, match_cohort
from core.reading.patients import find_patients
from core.reading.review import review
from core.reading.state_chart import moves
from core.reading.structure import diagram_of, final_phrase, on_diagram
from core.reading.table import read_table
from core.setup import FollowUp, Progression, Reading, Setup, Source, State
from core.states import Diagram
from tests.sources import shared

NAN = np.nan
NAMES = ("Mild", "Severe", "Death")
STATES = tuple(State(name, f"Days to {name}", name, ("yes",)) for name in NAMES)
# As in a table of results, "40+" is censored at 40. Together these take every arrow.
USUAL = ["10 20 30", "10 30+ 30", "35+ 20 35", "40+ 40+ 40", "50+ 50+ 50+"]


def frame_of(*rows, usual=USUAL):
    cells = [row.split() for row in (*rows, *usual * 6)]
    frame = pd.DataFrame({"Age": np.random.default_rng(0).integers(30, 80, len(cells))})
    for name, own in zip(NAMES, zip(*cells, strict=True), strict=True):
        frame[f"Days to {name}"] = [cell.strip("+?_") for cell in own]
        frame[name] = [{"+": "No", "?": ""}.get(cell[-1], "Yes") for cell in own]
    return frame


def setup_of(states=STATES, outcome=None, **choices):
    return Setup(
        "progression", outcome=outcome or FollowUp(), progression=Progression(states, **choices)
    )


def said(reviewed, words):
    [problem] = [each for each in reviewed.problems if words in each.message]
    return problem.severity, problem.rows


@pytest.mark.parametrize(
    ("row", "reached", "end", "words", "severity"),
    [
        ("30 30+ 30", [0, 29.5, NAN, 30], 30, "half a day", "note"),
        ("30 30+ 30+", [0, 29.5, NAN, NAN], 30, "half a day", "note"),
        ("20 20 30", [0, 19.5, 20, 30], 30, "half a day", "note"),
        ("30 30 30", [0, 29.5, 29.75, 30], 30, '"Mild" is on the day', "note"),
        ("29.8 30 30", [0, 29.8, 29.9, 30], 30, "half a day", "note"),
        ("0.2 0.2+ 0.2", [0, 0.1, NAN, 0.2], 0.2, "half a day", "note"),
        ("45 30+ 30+", [0, 44.5, NAN, NAN], 45, "half a day", "note"),
        ("90+ 30+ 30", [0, NAN, NAN, 30], 30, "after follow-up ends", "note"),
        ("0 20 30", [NAN, 0, 20, 30], 30, "start there", "note"),
        ("0 0 30+", [NAN, NAN, 0, NAN], 30, "start there", "note"),
        ("25 20 30", [0, NAN, 20, 30], 30, "after a later state", "caution"),
        ("5+ 30+ 30", [0, NAN, NAN, 30], 30, "stops well before", "caution"),
    ],
)
def test_an_oddity_has_a_stated_rule_and_drops_nobody(read, row, reached, end, words, severity):
    cohort, reviewed = build_cohort(read(frame_of(row)), setup_of())
    assert len(cohort) == 31
    assert_allclose(cohort.outcome.histories.reached[0], reached)
    assert (cohort.outcome.time[0], cohort.outcome.event[0]) == (end, not np.isnan(reached[3]))
    assert said(reviewed, words) == (severity, (2,))


def test_a_plain_file_is_filled_in_without_remark(read):
    reviewed = review(read(frame_of("20+ 20 35", "_? _? 30")), setup_of(first=" Well "))
    setup = reviewed.setup
    assert [problem for problem in reviewed.problems if problem.field != "predictors"] == []
    assert (setup.outcome.time_unit, setup.event_phrase) == ("days", "died")
    assert setup.progression.arrows[0] == ("Well", "Mild")
    assert len(diagram_of(setup.progression).arrows) == 6
    assert [candidate.name for candidate in reviewed.candidates] == ["Age"]
    assert review(read(frame_of()), setup).setup.progression == setup.progression


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("40 30+ 30", '"Mild" comes after "Death"'),
        ("-1 20 30", "is negative"),
        ("_ 20 30", 'No time of "Mild"'),
        ("+ + +", "no time of last contact"),
        ("30+ 20 30", 'no move from "Start" to "Severe"'),
    ],
)
def test_an_impossible_history_is_named_or_left_out(read, row, words):
    table = read(frame_of(row, usual=["10 20 30", "15 40+ 40+"]))
    setup = setup_of(structure="progressive")
    assert said(review(table, setup), words) == ("error", (2,))
    assert len(build_cohort(table, replace(setup, leave_out_faulty=True))[0]) == 12


def test_an_empty_status_beside_a_time_is_unknown_only_if_no_is_written(read):
    frame = frame_of("10 20 30?")
    assert review(read(frame), setup_of()).flow.excluded == {"No outcome recorded": 1}
    assert review(read(frame.replace("No", "")), setup_of()).flow.excluded == {}


def test_competing_states_end_follow_up_at_the_first(read):
    frame = frame_of("25 20 30", "30 30+ 30")
    cohort, reviewed = build_cohort(read(frame), setup_of(structure="competing"))
    assert_array_equal(cohort.outcome.histories.reached[:2], [[0, NAN, 20, NAN], [0, 30, NAN, NAN]])
    assert cohort.outcome.time[:2].tolist() == [20, 30]
    assert reviewed.setup.event_phrase == 'reached "Mild" or "Severe" or "Death"'


def test_causes_share_a_time_and_a_coded_status(read):
    frame = pd.DataFrame({"Weeks": range(1, 31), "Cause": [0, 1, 2, 3, 0] * 6, "X": [1, 2] * 15})
    states = (
        State("Cancer", "weeks", "cause", ("1",)),
        State("Other", "Weeks", "Cause", ("2", "3")),
    )
    outcome = build_cohort(read(frame), setup_of(states))[0].outcome
    assert moves(outcome.histories)[0].tolist() == [0, 6, 12]


def test_chosen_arrows_set_the_order_and_unused_ones_are_dropped(read):
    arrows = (("severe", "Death"), ("Start", "Mild"), ("Mild", "Severe"), ("Start", "Death"))
    setup = setup_of(STATES[::-1], structure="chosen", arrows=arrows)
    reviewed = review(read(frame_of(usual=["10 20 30", "15 40+ 40+"])), setup)
    assert diagram_of(reviewed.setup.progression) == Diagram(
        ("Start", *NAMES), ((0, 1), (1, 2), (2, 3))
    )
    assert said(reviewed, "arrow is dropped") == ("note", ())


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"states": ()}, "No state is given"),
        ({"first": "death"}, "Two states are named"),
        ({"states": (State(""),)}, "has no name"),
        ({"states": (State("Mild"),)}, "No column is chosen"),
        ({"states": (replace(STATES[0], time="Day"),)}, "no such column"),
        ({"states": (replace(STATES[0], time="Death"),)}, "holds no numbers"),
        ({"states": (replace(STATES[0], reached=()),)}, "It is not said which"),
        ({"states": (replace(STATES[0], reached=("Y3",)),)}, "No row has"),
        ({"states": (STATES[0], replace(STATES[0], name="Again"))}, "the same columns"),
        (
            {"states": (replace(STATES[0], reached=("blank",)), STATES[2])},
            'No patient reached "Mild"',
        ),
        ({"structure": "chosen"}, "No arrow"),
        ({"structure": "chosen", "arrows": (("Mild", "Grave"),)}, "not a state"),
        ({"structure": "chosen", "arrows": (("Mild", "Start"),)}, "leads back"),
        ({"structure": "chosen", "arrows": (("Mild", "Death"), ("Death", "Mild"))}, "circle"),
    ],
)
def test_a_set_up_that_cannot_be_read_says_why(read, choices, words):
    [error] = review(read(frame_of()), setup_of(**choices)).errors
    assert words in error.message and error.field in ("states", "arrows")


def test_dates_without_statuses_give_the_same_histories(read):
    frame = frame_of("30 30+ 30")
    wanted = build_cohort(read(frame), setup_of())[0].outcome
    dated = pd.DataFrame({"Age": frame["Age"], "Began": pd.Timestamp("2020-01-15")})
    for name in NAMES:
        dated["Seen"] = dated["Began"] + pd.to_timedelta(frame[f"Days to {name}"].astype(int), "D")
        dated[name] = dated["Seen"].where(frame[name] == "Yes")
    states, table = tuple(State(name, name) for name in NAMES), read(dated)
    assert [error.field for error in review(table, setup_of(states)).errors] == ["start_date"]
    timing = FollowUp(start_date="Began", last_contact="Seen")
    found = build_cohort(table, setup_of(states, timing))[0].outcome
    assert_array_equal(found.histories.reached, wanted.histories.reached)
    assert_array_equal(found.time, wanted.time)
    closed = build_cohort(table, setup_of(states, replace(timing, study_end="2020-02-21")))[
        0
    ].outcome
    assert_array_equal(closed.histories.reached, wanted.stopped_at(37).histories.reached)
    assert_array_equal(closed.time, wanted.time.clip(max=37))


def test_day_numbers_are_dates_once_there_is_a_start_date(read):
    frame = frame_of().assign(Began="2020-01-15")
    frame["End"] = frame.pop("Days to Death").astype(int) + 43845
    states = (*STATES[:2], replace(STATES[2], time="End"))
    cohort = build_cohort(read(frame), setup_of(states, FollowUp(start_date="Began")))[0]
    assert cohort.outcome.time[:5].tolist() == [30, 30, 35, 40, 50]


def test_an_arrow_goes_with_its_only_patient(read):
    frame = frame_of("40+ 40+ 40", usual=["10 20 30", "50+ 50+ 50+"] * 2)
    frame.loc[0, "Age"] = 700
    cohort, reviewed = build_cohort(read(frame), replace(setup_of(), leave_out_faulty=True))
    assert cohort.outcome.histories.diagram.arrows == ((0, 1), (1, 2), (2, 3))
    assert diagram_of(reviewed.setup.progression) == cohort.outcome.histories.diagram


def test_columns_in_two_units_are_refused(read):
    frame = frame_of().rename(columns={"Days to Death": "Years to Death"})
    states = (STATES[0], replace(STATES[2], time="Years to Death"))
    assert [error.field for error in review(read(frame), setup_of(states)).errors] == ["time_unit"]


def test_a_forgotten_status_is_doubted(read):
    states = (STATES[0], State("Death", "Days to Death"))
    assert said(review(read(frame_of()), setup_of(states)), "all count as")[0] == "caution"


def test_another_cohort_keeps_the_diagram(read):
    cohort, reviewed = build_cohort(read(frame_of(usual=USUAL[:2] + USUAL[3:])), setup_of())
    fewer = read(frame_of(usual=["10 20 30", "50+ 50+ 50+"]))
    matched = match_cohort(fewer, cohort.schema, reviewed.setup)[0]
    assert matched.outcome.histories.diagram == cohort.outcome.histories.diagram
    with pytest.raises(Refusal, match='The model has no move from "Start" to "Severe"'):
        match_cohort(read(frame_of()), cohort.schema, reviewed.setup)
    trained = reviewed.setup.progression
    local = on_diagram(trained, Progression((State("death", "Died on"),)))
    assert local == replace(trained, states=(*STATES[:2], State("Death", "Died on")))
    with pytest.raises(Refusal, match="has no state"):
        on_diagram(trained, Progression((State("Cure"),)))


@pytest.mark.parametrize(
    ("finals", "phrase"),
    [
        (("Dead",), "died"),
        (("Death from cancer", "Death from other causes"), "died"),
        (("Death from cancer",), 'reached "Death from cancer"'),
        (("Relapse or death",), 'reached "Relapse or death"'),
    ],
)
def test_the_event_is_worded_from_the_final_states(finals, phrase):
    arrows = tuple((0, end + 1) for end in range(len(finals)))
    assert final_phrase(Diagram(("Start", *finals), arrows)) == phrase


@pytest.mark.parametrize("structure", ["observed", "progressive", "competing", "chosen"])
@pytest.mark.parametrize("seed", range(10))
def test_any_rows_give_lawful_histories(read, structure, seed):
    random = np.random.default_rng(seed)
    times = random.choice([0, 0.1, 0.3, 1, 2, 3], (300, 3))
    marks = random.choice(["", "+", "?"], times.shape, p=[0.5, 0.45, 0.05])
    frame = frame_of(*map(" ".join, np.char.add(times.astype(str), marks)), usual=[])
    frame["Joined"] = random.choice([0, 0, 0.2, 1], 300)
    arrows = (("Start", "Mild"), ("Start", "Severe"), ("Mild", "Death"))
    setup = setup_of(outcome=FollowUp(entry="Joined"), structure=structure, arrows=arrows)
    patients = find_patients(read(frame), replace(setup, leave_out_faulty=True))
    outcome = patients.outcome[patients.selection.kept]
    diagram, reached = outcome.histories.diagram, outcome.histories.reached
    assert diagram == diagram_of(patients.progression)
    assert [tuple(each) for each in np.argwhere(moves(outcome.histories))] == list(diagram.arrows)
    for own, end, event in zip(reached, outcome.time, outcome.event, strict=True):
        path = np.flatnonzero(np.isfinite(own))
        assert own[path[0]] == 0 and (np.diff(own[path]) > 0).all()
        assert event == (path[-1] in diagram.final)
        assert own[path[-1]] == end if event or not end else own[path[-1]] < end
    assert ((outcome.entry < outcome.time) | (outcome.time == 0)).all()


def yes(name, time, status=None):
    return State(name, time, status or name, ("Yes",))


AIDS = (yes("AIDS", "Years to AIDS"), yes("Died", "Years to death"))
SWITCH = yes("SI switch", "Years to SI switch")
RECOVERY = yes("Platelet recovery", "Days to platelet recovery")
REAL = [
    (
        "colon",
        (yes("Recurrence", "Days to recurrence"), yes("Died", "Days to death")),
        None,
        [468, 38, 414],
    ),
    (
        "mgus",
        (yes("Progression", "Months to progression"), yes("Died", "Months to death")),
        None,
        [115, 860, 103],
    ),
    (
        "transplant_ebmt3",
        (RECOVERY, yes("Relapse or death", "Days to relapse or death")),
        None,
        [1169, 458, 383],
    ),
    ("hiv_amsterdam", AIDS, None, [207, 180]),
    ("hiv_amsterdam", AIDS, "Years to cohort entry", [207, 180]),
    ("hiv_amsterdam", (SWITCH, *AIDS), "Years to cohort entry", [108, 118, 89, 180]),
]


@pytest.mark.parametrize(("name", "states", "entry", "counts"), REAL)
def test_real_cohorts_read_as_they_are(name, states, entry, counts):
    table = read_table(Source(str(shared(f"cohorts/multistate_{name}.csv"))), Reading())
    cohort, reviewed = build_cohort(table, setup_of(states, FollowUp(entry=entry)))
    assert len(cohort) == len(table)
    assert [arrow.text for arrow in reviewed.states.arrows] == [f"{count:,}" for count in counts]
    assert not any("SI switch" in name for name in cohort.schema.names)
