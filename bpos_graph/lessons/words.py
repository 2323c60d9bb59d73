"""What can be told of a lesson from its words alone, whatever the model. The word lists are English."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_TURNING = "never not no avoid without instead than stop cannot"
_DECISIVE = "off less fewer unless except"
"""To leave out one of these is to say something else."""
_EMPTY = """
a about after again all also always am an and another any anything are as at be because been before being both but by
can could did do does each every everything for from had has have how i if in into is it its just may me might more
most much must my need of on once one only or our per should so some something such that the their them then there
these they this those to too until very was we were what when whenever where which while who why will with would you
your
add agent answer appropriate approach attention bad best better bug care careful carefully case change check clean
clear clearer code consider correct correctly done enough ensure fix follow get give good handle hard harder high
important improve issue job keep make meet mistake next out pay please possible practice problem proper properly put
quality rather refuse remember requirement right set sure take task thing think thorough thoroughly time try use watch
way well work write wrong
"""
_TOKEN = re.compile(r"\w+|[,;:.!?](?=\s|$)")
_EXACT = re.compile(r"""\d|\w[_./]\w|\w\(|[a-z][A-Z]|[A-Z]{2}|[`"=]""")
_CONDITION = re.compile(r"\b(?:when|whenever|if|unless|before|after|instead|rather)\b", re.IGNORECASE)


class Scores(NamedTuple):
    novelty: int
    specificity: int
    relevance: int


def _stem(word: str) -> str:
    if len(word) < 4 or not word.isalpha():
        return word
    word = re.sub(r"(?<![su])s$", "", re.sub("ie[sd]$", "y", word))
    word = re.sub(r"(?<=\w{3})(?:ation|ate|ing|ed|e)$", "", word)
    return re.sub(r"(\w)\1$", r"\1", word)


_SKIPPED = {_stem(word) for word in _EMPTY.split()}


def stances(text: str) -> dict[str, bool]:
    """The stems that name something, in order, each with whether the text is for it or against it."""
    found: dict[str, bool] = {}
    is_for = True
    for token in _TOKEN.findall(re.sub("['\u2019]s\\b", "", re.sub("\\b\\w+n['\u2019]t\\b", "not", text.lower()))):
        if token in _TURNING.split():
            is_for = not is_for
        elif token in ",;:.!?" or token == "but":
            is_for = True
        elif (stem := _stem(token)) not in _SKIPPED:
            found.setdefault(stem, is_for)
    return found


def repeats(new: str, old: str) -> bool:
    """It says what the old one says, with at most a little left out and nothing added."""
    ours, theirs = stances(new), stances(old)
    if not ours or not ours.items() <= theirs.items() or len(ours) < 0.6 * len(theirs):
        return False
    return not (theirs.keys() - ours.keys()) & stances(_DECISIVE).keys() and not _is_reordered(new, old)


def clashes(new: str, old: str) -> bool:
    """Much the same words say something else: `never` for `always`, or one value for another."""
    ours, theirs = stances(new), stances(old)
    shared = ours.keys() & theirs.keys()
    if not shared or len(shared) < 0.6 * min(len(ours), len(theirs)) or 3 * len(shared) <= len(ours.keys() | theirs):
        return False
    return opposes(new, old) or (len(shared) >= 0.5 * len(ours.keys() | theirs) and not repeats(new, old))


def opposes(new: str, old: str) -> bool:
    """One is for most of what the other is against."""
    ours, theirs = stances(new), stances(old)
    turned = [stem for stem in ours if theirs.get(stem, ours[stem]) != ours[stem]]
    return bool(turned) and len(turned) >= 0.6 * min(len(ours), len(theirs)) and 3 * len(turned) > len(ours)


def _is_reordered(new: str, old: str) -> bool:
    """`A before B` is neither `B before A` nor `A after B`."""
    ours, theirs = (re.split(r"\b(before|after|over)\b", text.lower(), maxsplit=1) for text in (new, old))
    if len(ours) < 3 or len(theirs) < 3:
        return False
    return (ours[1] == theirs[1]) != (stances(ours[2]).keys() <= stances(theirs[2]).keys())


def sentences(texts: Iterable[str]) -> list[str]:
    return [" ".join(each.split()) for text in texts for each in re.split(r"(?<=[.!?])\s|\n\s*[-*\n]", text) if each]


def score(text: str, known: Iterable[str], origin: str) -> Scores:
    """A platitude names nothing, and of a restated `known` sentence only what it adds counts."""
    ours = stances(text).items()
    rests = (ours - stances(each).items() for each in known)
    added = min((rest for rest in rests if 2 * len(rest) < len(ours)), key=len, default=set(ours))
    if not added:
        return Scores(0, 0, 0)
    grounded = len({stem for stem, _ in added} & stances(origin).keys())
    marks = bool(_EXACT.search(text)) + bool(_CONDITION.search(text))
    specificity = min(3, len(added) // 2 + marks) if len(added) > 2 else 1
    # What is new, yet has nothing to do with its source, was made up.
    novelty = min(round(3 * len(added) / len(ours)), max(len(added) - 1, 1), 3 if grounded else 1)
    return Scores(novelty, specificity, min(grounded, 3 if len(added) > 2 else 1))
