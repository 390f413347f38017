"""Every study, by name."""

from core.problems import refusal
from core.studies import biomarkers, progression, risk, triage
from core.studies.definition import Study
from core.study import Question

STUDIES = {
    study.question.study: study
    for study in (risk.STUDY, triage.STUDY, biomarkers.STUDY, progression.STUDY)
}


def questions() -> tuple[Question, ...]:
    return tuple(study.question for study in STUDIES.values())


def study_named(name: str) -> Study:
    if name not in STUDIES:
        raise refusal(f'There is no study called "{name}".', f"Choose from: {', '.join(STUDIES)}.")
    return STUDIES[name]
