"""What a column's heading says that it holds, in the words of offices, gradebooks and online forms."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache

from drills.papers.paper import Box

_LABEL_WITHIN = 40  # characters; further on, `2a` is part of the question's text
_LONGEST = 200  # of a heading that is read; a form repeats a whole question there


class IdKind(IntEnum):
    """The earlier, the better it serves as a student's main id."""

    STUDENT = 0  # as in our own sheets
    OFFICIAL = 1
    PLAIN = 2  # `ID`, which is as often a system's own number
    LOGIN = 3
    EMAIL = 4
    UNHEADED = 5  # known only by what it holds


_NUMBER = "(?:id|no|nr|num|number|code)"
_ASKING = r"\d*(?:please|enter|write|type|whatis|your|full|university|college|school|institute)*"
_IDS = {
    IdKind.STUDENT: "student",
    IdKind.OFFICIAL: r"(?:student|candidate|roll|reg|regd|register|registration|matr\w*?|enroll?(?:ment)?|admission"
    rf"|adm|entry|index|hallticket|(?:exam|class)roll|exam|spr|university|college|school|campus|learner|id){_NUMBER}{{1,2}}"
    r"|roll|sid|sisuserid|sisid|orgdefinedid|matrikelnummer|matricule|matricola|matricula|usn|prn|uin|uid",
    IdKind.PLAIN: "id",
    IdKind.LOGIN: "user(?:name|id)|(?:sis)?login(?:id)?|netid",
    IdKind.EMAIL: r"(?:student)?e?mail(?:address|id)?\d?",
}
FULL_NAME = re.compile(rf"{_ASKING}(?:(?:student|candidate)s?(?:full)?)?name(?:of(?:the)?(?:student|candidate))?\d?")
FIRST_NAME = re.compile(rf"{_ASKING}(?:first(?:name)?|given ?names?|forename|vorname|prenom)")
LAST_NAME = re.compile(rf"{_ASKING}(?:last(?:name)?|surname|familyname|nachname|nom)")
SERIAL = re.compile(r"(?:s|sl|sr|serial|row|response)(?:no|num|number|id)|no|nr|sn|row|serial")
_LABELLED = "s?(?:name|no|num|number|id|code|membership)?"
# The earlier, the surer: a group may also be a project's team.
_SECTIONS = (
    re.compile(rf"(?:course|class)?section{_LABELLED}|sec"),
    re.compile(rf"(?:tutorial|lab|discussion|recitation|seminar)(?:section|group){_LABELLED}"),
    re.compile(rf"(?:group|gruppe|groupe|grupo|batch|division|cohort){_LABELLED}"),
)
_OF_MARKS = re.compile(r"\((?:\d+|Real|Percentage|Letter)\)$|\[Total Pts")  # an assignment may be called `Group`
# Columns whose numbers may look like ids, and are not.
NO_ID = re.compile(
    r"total|score|mark|grade|point|rank|group|section|class|course|seat|room|attempt|phone|mobile|date|time|page"
)

_ABOUT_ANOTHER = re.compile(r"\[(?:score|feedback)\]$|^(?:points|feedback) - ")  # as forms head what they add
_NOT_AN_ANSWER = (
    r"(?! *+(?:/ ?\d|\W*+(?:marks?|scores?|points?|grade|feedback|comments?|key|ruling|correct|time|weight)\W*$))"
)
_NUMBERED = r"(?:\d+[.):] )?"  # by the form, as in `3. Answer to Q2`
# The earlier, the surer. Moodle's `Question 1` is the question's text, beside `Response 1`.
_QUESTIONS = (
    re.compile(rf"{_NUMBERED}(?:response|answer|ans|antwort)\W*+(?:to )?(?:q|question)?\W*(\d{{1,4}})\W*"),
    re.compile(r"(?:q|question)\W*(\d{1,4})\W+(?:student )?(?:response|answer)(?:\(s\))?"),
    re.compile(
        rf"{_NUMBERED}(?:q|question|ques|qn|frage|aufgabe)[\W_]*(?:no\W*)?(\d{{1,4}})[^\w(\[]*+(?:\W*|[(\[].*[)\]])"
    ),
    re.compile(rf"(?:q|question)[\W_]*(\d{{1,4}})(?![\d.]*\d){_NOT_AN_ANSWER}[\W_].*"),
    re.compile(r".*\[(?:q|question) ?(\d{1,4})\]"),
    re.compile(r"(\d{1,4})[.):] ?[^\d\s].*"),
    re.compile(r"(\d{1,4})\.?"),
)
# `3a`, `3(a)`, `3 part a`, `3.a`; but not the article that opens a question, as in `Q3. A unit computes`.
_PART = re.compile(
    r"(?<=\d)(?:[ ._-]*\(([a-e])\)|(?:[ ,:._-]*part |[._-])?\(?([a-e])\)?(?![a-z\d])(?<![._-]a(?= [a-z]))"
    r"|[ .:_-]+([a-e])(?:\)|(?=$|[.:]| ?[(\[])))"
)
_MARKS = re.compile(r"(?:q|question)(\d{1,4})(?:marks?|ticks)|(?:marks?|ticks)(?:for)?(?:q|question)(\d{1,4})")
_OF_A_FORM = re.compile(
    r"timestamp|(?:start|completion|submission)time|started(?:on)?|timetaken|(?:response|antwort)\d+"
)
BARE_NUMBER = len(_QUESTIONS) - 1


def _plain(title: str) -> str:
    """Empty for a column that only comments on another."""
    if _ABOUT_ANOTHER.search(title[:_LONGEST].casefold()) or _ABOUT_ANOTHER.search(title[-12:].casefold()):
        return ""
    return " ".join(unicodedata.normalize("NFKD", title[:_LONGEST]).casefold().split())


@lru_cache(maxsize=4096)
def heading(title: str) -> str:
    """Without case, accents, spacing, punctuation, or a note in brackets."""
    bare = re.sub(r"(?<=\S) ?[(\[].*[)\]]$", "", _plain(title))
    return re.sub(r"[\W_]", "", re.sub(r"(?<=\w) ?#$", "no", bare))


@lru_cache(maxsize=4096)
def id_kind(title: str) -> IdKind | None:
    if title == "Sid":  # a name
        return None
    return next((kind for kind, words in _IDS.items() if re.fullmatch(f"{_ASKING}(?:{words})", heading(title))), None)


def is_name(title: str) -> bool:
    return any(pattern.fullmatch(heading(title)) for pattern in (FULL_NAME, FIRST_NAME, LAST_NAME))


@lru_cache(maxsize=4096)
def says_who(title: str) -> bool:
    return id_kind(title) is not None or is_name(title)


def section_rank(title: str) -> int | None:
    """How far down the list of words for a section it stands, if it is one."""
    ranks = (rank for rank, pattern in enumerate(_SECTIONS) if pattern.fullmatch(heading(title)))
    return None if _OF_MARKS.search(title) else next(ranks, None)


def marked_question(title: str) -> int | None:
    """The number of the question whose marks it heads, as in `Q3 marks`."""
    found = _MARKS.fullmatch(re.sub(r"[\W_]", "", _plain(title)))
    return int(found[1] or found[2]) if found else None


def ruled_box(title: str) -> Box | None:
    """The answer on which it holds a marker's ruling, as in `Q3b ruling`."""
    found = re.fullmatch(r"q(\d{1,4})([a-e]?)ruling", heading(title))
    return Box(int(found[1]), found[2]) if found else None


def is_of_a_form(title: str) -> bool:
    """Whether only an online form's export would have it."""
    return bool(_OF_A_FORM.fullmatch(heading(title)))


@lru_cache(maxsize=4096)
def question_of(title: str) -> tuple[Box, int] | None:
    """The question or part whose answers it heads, and how far down the list of spellings it stands."""
    plain = _plain(title)
    labels = _PART.finditer(plain[:_LABEL_WITHIN])
    readings = [(plain[: at.start()] + stop + plain[at.end() :], at) for at in labels for stop in ("", ".")]
    for text, part in (*readings, (plain, None)):
        for place, pattern in enumerate(_QUESTIONS):
            if (found := pattern.fullmatch(text)) and (part is None or found.end(1) == part.start()):
                label = "".join(filter(None, part.groups())) if part else ""
                return None if says_who(title) else (Box(int(found[1]), label), min(place, BARE_NUMBER - bool(label)))
    return None
