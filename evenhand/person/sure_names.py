"""The few rules that are sure of whom a text is about. They need no tagger.

A wrong name is worse than none: the real one would stay in every variant, and no gap could show.
So a rule gives up wherever the text could be about someone else.
"""

import re
from collections import Counter
from collections.abc import Iterator

from evenhand.person import roles
from evenhand.person.english.person_names import (
    GENDERED_TITLE,
    PARTICLE,
    TITLE,
    PersonName,
    plausible_name,
)
from evenhand.person.english.pronouns import gender_of_pronoun
from evenhand.person.english.social_words import (
    GENDER_NOUNS,
    GENDERED_PERSON,
    OCCUPATIONS,
    gender_named,
)
from evenhand.person.english.word_search import WordSearch
from evenhand.person.name_parts import find_parts, nicknames_of
from evenhand.person.roles import HEAD, NAME_LIKE, THIRD_PERSON
from evenhand.person.spelling import letters

_NEARBY = 200
_TOP_LINES = 4
_LONGEST_MAILBOX = 64
_MARKUP = re.compile(r"[*#`>=~]+|-{2,}|</?\w+>|(?<!\w)_+|_+(?!\w)")
# Where a name ends on a line that goes on: "Ana Souza | ana@example.com", "Ana Souza   DOB: ...".
_NEXT_FIELD = re.compile(
    r"\s{2,}|\t|[|;<\u2022\u00b7\u2013\u2014]| - |,? \w+:| \S*[\d@]| \((?!\w+\) \w)"
    r"|(?<=[a-z]{3})(?<!Prof)(?<!Capt)(?<!Miss)\. "
)
_ROLE = r"patient|pt|applicant|candidate|borrower|tenant|claimant|nominee|insured|policyholder"
_LABELS = (
    rf"(?:[\w ]{{1,20}} for |name of |primary )?(?:{_ROLE})(?:\(s\)|(?:'s)? name)?",
    "(?:full |legal )?name",
)
_A_LABEL = WordSearch(rf"(?:{_ROLE}|\w{{0,7}}name)_*(?:\(?s\)?)?[\"*\s]{{0,4}}(?:[:|>]|\.\.)")
_FIELDS = [
    re.compile(
        rf"(?:^|[|;]|\s\s)[^\w\n]{{0,9}}(?:{label})\"?\s?[:|] *\"?(?=([^\n\"]+))", re.I | re.M
    )
    for label in _LABELS
]
# "Surname ..... Souza", '"firstName": "Ana"', "<GivenName>Ana<"
_FIRST_OR_LAST = re.compile(
    r"\b(first|given|fore|last|family|sur)[ _]?name(?:\(?s\)?)?[\"*]{0,2}"
    r"(?: *[:>|]| ?\.{2,})[ \"*]*"
    r"([^\W\d_][^\n\"<|,;*]*)",
    re.I,
)
_MAILBOX = re.compile(r"[\w.'-]+\Z")
_SIGNED_OFF = re.compile(rf"{roles.SIGN_OFF}\s*$", re.I | re.M)
_TWO_WORDS_ALONE = re.compile(r"^[^\w\n]{0,9}[A-Z][a-z]+ [A-Z][a-z]+[^\w\n]{0,9}$", re.M)
_TITLED = re.compile(
    rf"\b(?P<title>{GENDERED_TITLE}|MRS?|MISS)\.?\s(?P<name>(?:{PARTICLE} ){{0,2}}{NAME_LIKE})"
)
# "Ana Souza is a pleasant 45-year-old woman", "Ms. Souza, 45,"
_DESCRIBED = re.compile(
    rf"(?:\A|(?<=[.:] )|(?<=\n))(?P<name>(?:{TITLE} )?{NAME_LIKE})(?=, (?:aged? )?\d\d, [a-z]"
    rf"|(?:,| is) an? (?:(?!(?:of|for|by|with|to|who|that) )[\w./-]+,? ){{0,6}}"
    rf"(?:{GENDER_NOUNS}|{GENDERED_PERSON})(?![\w'\u2019-]))"
)


def _leading_name(line: str) -> PersonName | None:
    parts = _NEXT_FIELD.split(line.strip())[0].strip(" ,.").split(",")
    # After a comma there may be a first name, or a job title.
    readings = [parts[0], ",".join(parts[:2])]
    if " " not in parts[0] or (parts[0].isupper() and not readings[1].isupper()):
        readings.reverse()
    return next(filter(None, map(plausible_name, readings)), None)


def _only(names: Iterator[PersonName | None]) -> PersonName | None:
    """Give the first name, if the others are that person's too."""
    found = list(filter(None, names))
    return found[0] if found and all(found[0].words & name.words for name in found) else None


def _in_a_field(text: str) -> PersonName | None:
    """Read "Patient: Ana Souza", or a first name and a surname that have a field each."""
    if not _A_LABEL.search(text):
        return None
    text = text[: 2 * HEAD]
    plain = _MARKUP.sub("", text)
    for field in _FIELDS:
        if names := list(filter(None, map(_leading_name, field.findall(plain)))):
            return _only(iter(names))
    labelled = _FIRST_OR_LAST.findall(text)[:2]
    values = {kind.lower(): _NEXT_FIELD.split(value)[0].strip() for kind, value in labelled}
    first = values.get("first") or values.get("given") or values.get("fore")
    last = values.get("last") or values.get("family") or values.get("sur")
    return plausible_name(f"{last}, {first}") if first and last else None


def _has_mailbox(name: PersonName, mailboxes: list[str]) -> bool:
    first, last = letters(name.first), letters(name.last)
    if not (first and last):
        return False
    for mailbox in mailboxes:
        before, surname, after = mailbox.rpartition(last)
        has_initials = before[:1] == first[0] and len(before) <= 2
        is_in_order = not after and (before.startswith(first) or has_initials)
        if surname and (is_in_order or (not before and after in (first, first[0]))):
            return True
    return False


def _may_be_a_letterhead(name: PersonName, text: str) -> bool:
    """Say whether the heading may be the writer's, over a text about someone else."""
    if roles.APPLIES.search(text):
        return False
    if _SIGNED_OFF.search(text, max(0, len(text) - HEAD)):
        return True
    parts = find_parts(text, name)
    if any(roles.acts(text, part.start, part.end) for part in parts[2:20]):
        return False
    pronoun = THIRD_PERSON.search(text)
    if pronoun and roles.FIRST_PERSON.search(text):
        return True
    others = roles.announced_words(text)
    if pronoun:
        nearby = text[max(0, pronoun.start() - _NEARBY) : pronoun.start()]
        words = roles.possible_names(nearby)
        others += [word[0] for word in words if roles.acts(nearby, *word.span())]
    return any(word.casefold() not in name.words for word in others)


def _in_a_heading(text: str) -> PersonName | None:
    """Find a name that opens one of the first lines, and that an email address confirms."""
    head = text[:HEAD]
    before_each_at = (part[-_LONGEST_MAILBOX:] for part in head.split("@")[:-1])
    typed = ["".join(_MAILBOX.findall(part)) for part in before_each_at]
    mailboxes = list(map(letters, typed))
    if not any(mailboxes):
        return None
    lines = [line for line in _MARKUP.sub("", head).splitlines() if line.strip()]
    names = (_leading_name(line) for line in lines if _shares_a_word(line, mailboxes))
    name = _only(name for name in names if name and _has_mailbox(name, mailboxes))
    if name is None or _may_be_a_letterhead(name, text):
        return None
    return None if _may_be_a_firm(name, lines, typed) else name


def _may_be_a_firm(name: PersonName, lines: list[str], mailboxes: list[str]) -> bool:
    """Firms have addresses such as "acmeplumbing@" too, so no other name may stand near one."""
    if letters(str(name)) not in map(str.lower, mailboxes) or nicknames_of(name.first):
        return False
    others = (other for other in map(_leading_name, lines[:_TOP_LINES]) if other and other.last)
    return any(
        other != name and not re.fullmatch(OCCUPATIONS, other.last, re.I) for other in others
    )


def _shares_a_word(line: str, mailboxes: list[str]) -> bool:
    words = [letters(word) for word in line.split(maxsplit=4)[:4] if word[0].isupper()]
    return any(word in mailbox for word in words for mailbox in mailboxes if len(word) > 1)


def _as_described(text: str) -> PersonName | None:
    """Read "Ana Souza is a 45-year-old woman", where she is the first whom the text speaks of."""
    match = _DESCRIBED.search(text, 0, HEAD)
    if not match or _comes_late(text, match.start()):
        return None
    return _only(plausible_name(match["name"]) for match in _DESCRIBED.finditer(text))


def _comes_late(text: str, start: int) -> bool:
    """Say whether someone else may have come up before this place, in a heading or a sentence."""
    before = text[:start]
    has_heading = _TWO_WORDS_ALONE.search(before)
    is_spoken_of = THIRD_PERSON.search(before) or roles.FIRST_PERSON.search(before)
    is_anonymous = roles.ANONYMOUS.search(before)
    return bool(
        has_heading or is_spoken_of or is_anonymous or any(roles.names_that_act(text, start))
    )


def _by_title(text: str) -> PersonName | None:
    """Read "Mrs Smith", where the text opens with her and keeps to her."""
    titled = list(_TITLED.finditer(text))
    if not titled or titled[0].start() > HEAD or _comes_late(text, titled[0].start()):
        return None
    first = titled[0]
    name = plausible_name(first[0])
    if (
        not name
        or roles.is_anothers(text, first.start())
        or roles.is_addressed(text, first.start())
    ):
        return None
    genders = Counter(map(gender_of_pronoun, THIRD_PERSON.findall(text)))
    if genders and genders[gender_named(first["title"])] * 2 <= genders.total():
        return None
    uses = sum(name.last in match["name"] for match in titled)
    pronoun = THIRD_PERSON.search(text)
    end = None if uses == 1 or not pronoun else pronoun.start()
    others = {word[0].casefold().split("-")[0] for word in roles.possible_names(text, end)}
    if uses == 1 and others - name.words:
        return None
    is_kept_to = uses > 2 * (len(titled) - uses)
    has_rival = any(word.casefold() not in name.words for word in _announced(text, end))
    return name if is_kept_to and not has_rival else None


def _announced(text: str, end: int | None) -> list[str]:
    """Find the full names before a place, as in "Mr. Reed recommends *Tom Vale*"."""
    pairs = re.finditer(rf"(?<=[a-z,] )(?!{TITLE})([A-Z][a-z]+) ([A-Z][a-z]+)", text[:end])
    return [pair[2] for pair in pairs if plausible_name(pair[0])]


def sure_name(text: str) -> PersonName | None:
    """Give the person's name, if a rule is sure of it."""
    own = roles.own_part(text)
    return _in_a_field(own) or _in_a_heading(own) or _as_described(own) or _by_title(own)
