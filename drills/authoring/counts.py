"""Puts a noun in the singular after a filled-in count of 1.

In "class 1 examples" the number is a label, and in "a rate of 1 updates" the word is a verb. So only listed nouns
change, and only where the word before the number leads to a count.
"""

import re

from drills.authoring.marks import marked

_REGULAR = """action arm assignment ball bit block byte call candidate cell channel character classifier cluster code
    column component day degree derivative device difference dimension distance distribution document draw embedding
    epoch error example expert failure feature fit FLOP gate group head image input layer machine MAC model
    multiply-accumulate nat negative neighbour node number observation output pair parameter parse path pixel place
    point position positive product radian rank response row sample score sensor step subset token trial type unit
    value variable vector weight word"""
_SINGULAR = {f"{noun}s": noun for noun in _REGULAR.split()}
_SINGULAR |= {f"{noun}es": noun for noun in ("batch", "bias", "class", "loss", "patch", "success", "toss")}
_SINGULAR |= {"entries": "entry", "ones": "one"}
_QUALITIES = """binary earlier equal false generated hidden independent nearest other partial position possible
    principal query real separate such support training true"""
_LEADS = """about after all among another are as at be been by cover for form from have here hold in into is make most
    need of on only over so take than the top up use with"""
_VERB = r"[a-z]+[^\Wis]s"  # "takes" and "has", but not "class" or "axis"

_ONE = marked("1")
_ONE_BEFORE_A_WORD = re.compile(rf"(?:{_ONE}|\$1(?=\$))[ $]+[a-zA-Z]")
_COUNT = re.compile(
    rf"(?P<lead>(?:^|[:.(]|\n-|(?<=[a-z])(?:,|,? and|,? or| to)|\b(?:{'|'.join(_LEADS.split())}|{_VERB})) *)"
    rf"(?P<count>(?:{_ONE}|\$1\$|\$(?:[^$]*= )? *{_ONE} *\$) +(?:(?:{'|'.join(_QUALITIES.split())}) +){{0,2}})"
    r"(?P<noun>[a-z-]+s)\b(?! (?:are|were|have|do)\b)",
    re.IGNORECASE,
)


def agreeing(text: str) -> str:
    return _COUNT.sub(_singular, text) if _ONE_BEFORE_A_WORD.search(text) else text


def _singular(found: re.Match[str]) -> str:
    if found["noun"] not in _SINGULAR:
        return found[0]
    is_there = found["lead"].strip() == "are" and found.string[: found.start()].lower().endswith("there ")
    return ("is " if is_there else found["lead"]) + found["count"] + _SINGULAR[found["noun"]]
