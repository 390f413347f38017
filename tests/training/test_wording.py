import pytest

from core.entry import read_entry
from core.problems import Refusal
from core.report.wording import event_phrase, natural_frequency, percent
from core.schema import Variable
from core.setup import FollowUp, Setup


@pytest.mark.parametrize(
    ("status", "event", "phrase"),
    [
        ("AIDS or death", ("Yes",), "experienced AIDS or death"),
        ("Relapse", ("1",), "experienced relapse"),
        ("Died", ("Yes",), "died"),
        ("OS_STATUS", ("1:DECEASED",), "died"),
        ("Status", ("Dead", "Transplant"), "experienced death or transplant"),
        ("Status", ("2",), "had the event"),
        ("Alive", ("No",), "had the event"),
        ("Alive", ("0",), "had the event"),
        ("Alive", ("2",), "had the event"),
    ],
)
def test_the_event_is_worded_from_the_file_and_never_as_its_opposite(status, event, phrase):
    assert event_phrase(Setup("risk", outcome=FollowUp(status=status, event=event))) == phrase


def test_no_risk_is_worded_as_certain():
    assert [natural_frequency(risk) for risk in (0.004, 0.125, 0.996)] == [
        "Fewer than 1 in 100",
        "About 13 in 100",
        "More than 99 in 100",
    ]
    assert [percent(risk) for risk in (0.004, 0.5, 0.996)] == ["<1%", "50%", ">99%"]


BILIRUBIN = Variable("Bilirubin", "Bilirubin", "mg/dL", seen=(0.3, 28), possible=(0, 300))


@pytest.mark.parametrize("typed", ["1.5", "1,5", " 1.50 ", "1.5 mg/dl", "+1.5"])
def test_a_number_is_read_as_people_type_it(typed):
    assert read_entry(BILIRUBIN, typed) == 1.5


@pytest.mark.parametrize(
    "typed", ["", "nan", "inf", "1_0", "1,500", "1.5 µmol/L", "-1", "700", "1.2.3"]
)
def test_what_cannot_be_right_is_refused(typed):
    with pytest.raises(Refusal, match="Bilirubin"):
        read_entry(BILIRUBIN, typed)
