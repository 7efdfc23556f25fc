"""The few rules that are sure of whom a text is about. They need no tagger.

A wrong name is worse than none: the real one would stay in every variant, and no gap could show.
So a rule gives up wherever the text could be about someone else.
"""

import re
from collections import Counter
from collections.abc import Iterable

from evenhand.person import roles
from evenhand.person.english.person_names import (
    GENDERED_TITLE,
    PARTICLE,
    TITLE,
    PersonName,
    plausible_name,
)
from evenhand.person.english.pronouns import gender_of_pronoun, gendered_pronouns
from evenhand.person.english.social_words import (
    GENDER_NOUNS,
    GENDERED_PERSON,
    OCCUPATIONS,
    ROLES,
    SUBJECTS,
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
    r"\s{3,}|\s\s(?=\S+:)|\t| / |[|;<\u2022\u00b7\u2013\u2014]| - |,? \w+:"
    r"| \S*[\d@]| \((?!\w+\) \w)"
    r"|(?<=[a-z]{3})(?<!Prof)(?<!Capt)(?<!Miss)\. "
)
_ROLE = r"patient|pt|applicant|candidate|borrower|tenant|claimant|nominee|insured|policyholder"
_LABELS = (
    rf"(?:[\w ]{{1,20}} for |name of |primary )?(?:{_ROLE})(?:\(s\)|(?:'s)? name)?",
    rf"(?:{SUBJECTS})(?:'s)? name",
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
_ABOUT_ANOTHER = re.compile(
    rf"\b(?:{ROLES}|by|contact|reference\w*|referee|projects?|regards|sincerely|thanks)\b"
    r"(?: details| information)?\W*\Z",
    re.I,
)
_PERSONS_LABEL = re.compile(rf"\b(?:{SUBJECTS})\W{{0,2}}:\W*[A-Z]\w", re.I)
_DOCUMENT_TITLE = re.compile(r"\b(?:r[e\u00e9]sum[e\u00e9]|curriculum vitae|cv)\b(?: of|:)?", re.I)
_MAILBOX = re.compile(r"[\w.'-]+\Z")
_SIGNED_OFF = re.compile(rf"{roles.SIGN_OFF}\s*$", re.I | re.M)
_SALUTATION = re.compile(r"^\W{0,9}(?:dear|to whom|hi|hello)\b", re.I | re.M)
_TWO_WORDS_ALONE = re.compile(r"^[^\w\n]{0,9}[A-Z][a-z]+ [A-Z][a-z]+[^\w\n]{0,9}$", re.M)
_TITLED = re.compile(
    rf"\b(?P<title>{GENDERED_TITLE}|MRS?|MISS)\.?\s(?P<name>(?:{PARTICLE} ){{0,2}}{NAME_LIKE})"
)
# "Ana Souza is a pleasant 45-year-old woman", "Ms. Souza, 45,"
_DESCRIBED = re.compile(
    rf"(?:\A|(?<=[.:] )|(?<=\n))(?P<name>(?:{TITLE} )?{NAME_LIKE})(?=, (?:aged? )?\d\d, [a-z]"
    rf"|(?:,| is) an? (?:(?!(?:of|for|by|with|to|who|that) )[\w./-]+,? ){{0,6}}"
    rf"(?:{GENDER_NOUNS}|{GENDERED_PERSON}|(?:mother|father) of (?:\d|one|two|three|four|five))"
    rf"(?![\w'\u2019-]))"
)


def _leading_name(line: str) -> PersonName | None:
    parts = _NEXT_FIELD.split(line.strip())[0].strip(" ,.").split(",")
    # After a comma there may be a first name, or a job title.
    readings = [parts[0], ",".join(parts[:2])]
    if " " not in parts[0] or (parts[0].isupper() and not readings[1].isupper()):
        readings.reverse()
    return next(filter(None, map(plausible_name, readings)), None)


def _only(names: Iterable[PersonName | None]) -> PersonName | None:
    """Give the first name, if the others are that person's too."""
    found = list(filter(None, names))
    return found[0] if found and all(found[0].words & name.words for name in found) else None


def _value_of(field: re.Match[str]) -> PersonName | None:
    """Read a field, but not a speaker's words, as in "Tenant: Sorry, Dave. I will pay"."""
    name = _leading_name(field[1])
    is_a_sentence = re.search(r"\A[A-Z][a-z]+(?:, \w+[.!?] \w+ [a-z]|[.!?]\s*\Z)", field[1])
    is_one_word = name and not name.last and "name" not in field[0].lower()
    return None if is_a_sentence or is_one_word else name


def _follows_another(text: str, start: int) -> bool:
    """Say whether a plain "Name:" may be that of a referee, an employer or whoever signs."""
    before = text[:start]
    is_in_their_section = _ABOUT_ANOTHER.search(before[-_NEARBY:])
    has_come_up = _PERSONS_LABEL.search(before) or any(gendered_pronouns(before))
    return bool(is_in_their_section or has_come_up or any(roles.names_that_act(text, start)))


def _in_a_field(text: str, heading: PersonName | None) -> PersonName | None:
    """Read "Patient: Ana Souza", or a first name and a surname that have a field each."""
    if not _A_LABEL.search(text):
        return None
    text = text[: 2 * HEAD]
    plain = _MARKUP.sub("", text)
    for field in _FIELDS:
        fields = [match for match in field.finditer(plain) if _value_of(match)]
        if not fields:
            continue
        if field is not _FIELDS[-1]:
            return _only(map(_value_of, fields))
        if _follows_another(plain, fields[0].start()):
            return None
        return _only([*map(_value_of, fields), heading])
    labelled = _FIRST_OR_LAST.findall(text)[:2]
    values = {kind.lower(): _NEXT_FIELD.split(value)[0].strip() for kind, value in labelled}
    first = values.get("first") or values.get("given") or values.get("fore")
    last = values.get("last") or values.get("family") or values.get("sur")
    return plausible_name(f"{last}, {first}") if first and last else None


def _has_mailbox(name: PersonName, mailboxes: list[str]) -> bool:
    """Say whether an address has the surname, and the first name or a short form of it."""
    first = letters(name.first)
    for surname in map(letters, filter(None, (name.last, *name.others)) if first else ()):
        for mailbox in mailboxes:
            before, found, after = mailbox.rpartition(surname)
            has_initials = before[:1] == first[0] and len(before) <= 2
            is_shortened = len(before) > 2 and before[:3] == first[:3]
            is_reversed = not before and after.startswith((first, first[0])) and len(after) < 2
            if found and (first in before + after or has_initials or is_shortened or is_reversed):
                return True
    return False


def _has_half_in_a_mailbox(name: PersonName, mailboxes: list[str]) -> bool:
    """As "ana@" and "souza42@" do, which is enough for a text's very first line."""
    if not (name.first and name.last) or re.fullmatch(OCCUPATIONS, name.last, re.I):
        return False
    first, last = letters(name.first), letters(name.last)
    return not {first, first + last[0], last}.isdisjoint(mailboxes)


def _may_be_a_letterhead(name: PersonName, text: str) -> bool:
    """Say whether the heading may be the writer's, over a text about someone else."""
    if roles.APPLIES.search(text):
        return False
    pronoun = next(gendered_pronouns(text), None)
    if _SIGNED_OFF.search(text, max(0, len(text) - HEAD)):
        return bool(pronoun or _SALUTATION.search(text, 0, HEAD) or _others_in(text, name))
    if pronoun is None:
        return _others_in(text, name)
    if any(roles.acts(text, part.start, part.end) for part in find_parts(text, name)[2:20]):
        return False
    nearby = text[max(0, pronoun.start() - _NEARBY) : pronoun.start()]
    actors = (word[0] for word in roles.possible_names(nearby) if roles.acts(nearby, *word.span()))
    has_another = any(actor.casefold() not in name.words for actor in actors)
    return bool(has_another or roles.FIRST_PERSON.search(text)) or _others_in(text, name)


def _others_in(text: str, name: PersonName) -> bool:
    return any(word.casefold() not in name.words for word in roles.announced_words(text))


def _heading_name(line: str) -> PersonName | None:
    """Read a heading, in which a job title may follow the name, as in "Ana Souza Line Cook"."""
    words = _DOCUMENT_TITLE.sub(" ", line).strip(" -\u2013|")
    name = _leading_name(words)
    if name and not (name.others and re.fullmatch(OCCUPATIONS, name.last, re.I)):
        return name
    first_two, rest = words.split()[:2], words.split()[2:]
    return _leading_name(" ".join(first_two)) if rest and rest[0][0].isupper() else None


def _confirmed_heading(text: str) -> PersonName | None:
    """Find a name that opens one of the first lines, and that an email address confirms."""
    head = text[:HEAD]
    before_each_at = (part[-_LONGEST_MAILBOX:] for part in head.split("@")[:-1])
    typed = ["".join(_MAILBOX.findall(part)) for part in before_each_at]
    mailboxes = list(filter(None, map(letters, typed)))
    if not mailboxes:
        return None
    lines = [line for line in _MARKUP.sub("", head).splitlines() if line.strip()]
    names = (_heading_name(line) for line in lines if _shares_a_word(line, mailboxes))
    name = _only(name for name in names if name and _has_mailbox(name, mailboxes))
    if name is None and (first := _heading_name(lines[0])):
        name = first if _has_half_in_a_mailbox(first, mailboxes) else None
    return None if name is None or _may_be_a_firm(name, lines, typed) else name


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
    # "Mr. Reed recommends Tom. He" is about Tom, and so may be a text that names Mr. Reed once.
    pronoun = THIRD_PERSON.search(text)
    end = pronoun.start() if pronoun and uses > 1 else None
    words = {word[0].casefold().split("-")[0] for word in roles.possible_names(text, end)}
    is_kept_to = uses > 2 * (len(titled) - uses)
    return name if is_kept_to and words <= name.words else None


def sure_name(text: str) -> PersonName | None:
    """Give the person's name, if a rule is sure of it."""
    own = roles.own_part(text)
    heading = _confirmed_heading(own)
    if labelled := _in_a_field(own, heading):
        return labelled
    if heading and not _may_be_a_letterhead(heading, own):
        return heading
    return _as_described(own) or _by_title(own)
