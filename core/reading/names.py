"""Finding what a user named, and what a column's name says about it."""

import difflib
import re
from collections.abc import Iterable
from functools import lru_cache

from core.reading.cells import quoted, tidy

LISTED = 12

_WORD = re.compile(r"[A-Z]+(?![^\WA-Z\d_])|[A-Z]?[^\WA-Z\d_]+|[0-9]+|#")
_PATIENT = "patient|pat|pt|subject|subj|usubj|participant|person|record|case|study|indiv|individual"
_NUMBERED = "id|identifier|identification number|no|nr|num|number|code|key|#"
_PATIENT_ID = re.compile(
    f"(({_PATIENT}|hospital|nhs|medical record|chart|p) ?({_NUMBERED})|id|mrn|identifier"
    "|id (patient|number|no))"
)
_ANY_ID = re.compile(
    f"{_PATIENT_ID.pattern}|{_PATIENT}|#|no|nr|row( number| no)?|id .*|.* (id|identifier|uid)"
    f"|.*\\b(mrn|barcode|({_PATIENT}|sample|accession|admission|serial) ?({_NUMBERED}))"
)
_PERSONAL = re.compile(
    r"^name$|^names$|\b(first|last|given|family|middle|maiden|full|patient|pt|contact) ?name\b"
    r"|\bname (first|last|of patient)\b|\b(surnames?|forenames?|initials|nachname|vorname"
    r"|next of kin|(mother|father|parent|spouse|carer|guardian)( s)? name|address|street(?! drug)"
    r"|postcode|postal code|post code|zip|zipcode|phone|telephone|tel|fax|e ?mail|ssn|mrn"
    r"|social security|passport|nhs (number|no)|insurance (number|no)|mobile (number|no))\b"
)
_RECORD_NUMBER = re.compile(
    r".*\b(no|nr|num|number|ref|reference|urn|ur|chi|nhi|nhs|csn|fin|acct|account|accession"
    r"|encounter|episode|folder|file|mobile)|.*(#|nummer)"
)
_BIRTH = re.compile(
    r"^(?!age\b).*\b(dob|d o b|yob|birth ?(date|day|year|month)|(date|day|month|year)( of)? birth"
    r"|geburtsdatum)\b|^born$"
)
_FREE_TEXT = re.compile(r"\b(comments?|notes?|remarks?|free text|narrative)\b")
_DATED = re.compile(
    r"\b(date|dt|dob|datum|fecha)\b|(birth|death|start|end)date"
    r"|^(admitted|admission|discharged?|diagnosed|operated|enrolled|born|died|last seen"
    r"|do[ads])( on)?$"
)


def name_key(name: str) -> str:
    return tidy(name).casefold()


@lru_cache(maxsize=1024)
def name_words(name: str) -> str:
    """Lower-case words with single spaces: "pat_ID" and "PatId" both give "pat id"."""
    return " ".join(_WORD.findall(name)).casefold()


def names_patient_id(name: str) -> bool:
    return bool(_PATIENT_ID.fullmatch(name_words(name)))


def names_id(name: str) -> bool:
    return bool(_ANY_ID.fullmatch(name_words(name)))


def names_record_number(name: str) -> bool:
    """Perhaps: "Hosp No" is one and "Platelet number" is not, so the values have to agree."""
    return bool(_RECORD_NUMBER.fullmatch(name_words(name)))


def names_personal_detail(name: str) -> bool:
    return bool(_PERSONAL.search(name_words(name)))


def names_birth_date(name: str) -> bool:
    return bool(_BIRTH.search(name_words(name)))


def names_free_text(name: str) -> bool:
    return bool(_FREE_TEXT.search(name_words(name)))


def names_date(name: str) -> bool:
    return bool(_DATED.search(name_words(name)))


def offer(wanted: str, known: Iterable[str], what: str) -> str:
    """A remedy for a name that was not found: the close ones, or else what there is."""
    by_key, key = {name_key(name): name for name in known}, name_key(wanted)
    longer = [other for other in by_key if key and other.startswith(key)]
    close = list(dict.fromkeys(longer + difflib.get_close_matches(key, by_key)))[:3]
    if close:
        return f"Did you mean {' or '.join(quoted(by_key[name]) for name in close)}?"
    return f"The {what} are {listed(by_key.values())}."


def listed(names: Iterable[str]) -> str:
    names = list(names)
    rest = f" and {len(names) - LISTED:,} more" if len(names) > LISTED else ""
    return ", ".join(map(quoted, names[:LISTED])) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
