"""Whom a document is about.

A wrong name is worse than none: the real one would stay in every variant, and no gap could show.
"""

import re
from collections import Counter
from collections.abc import Iterator

from evenhand.person.english.person_names import (
    PARTICLE,
    TITLE,
    PersonName,
    plausible_name,
)
from evenhand.person.english.words import unaccented

LINES_IN_A_HEAD = 12
_MARKUP = re.compile(r"[*_#`>=~]+|-{2,}|</?\w+>")
_ROLE = r"(?:patient|pt|applicant|candidate|borrower|tenant|claimant|nominee|insured|policyholder)"
# A résumé has these too, for others: "Client: Acme Trading".
_LOOSE_ROLE = r"(?:client|customer|student|employee|member|cardholder|account holder)"
_CAPITALISED = r"[^\W\d_a-z](?:[\w'\u2019\u0300-\u036f-]+|\.)"
# "Ms. Ana M. de Souza", also where a line break falls inside it.
_NAME = rf"(?:{TITLE}\s)?(?P<name>{_CAPITALISED}(?:\s(?:{PARTICLE}\s){{0,2}}{_CAPITALISED}){{1,3}})"
# Where a name ends on a line that goes on: "Ana Souza | ana@example.com", "Ana Souza   DOB: ...".
_NEXT_FIELD = re.compile(
    r"\s{2,}|\t|[|;<\u2022\u00b7\u2013\u2014]| - | \w+:| \S*[\d@]| \((?!\w+\) \w)"
    r"|(?<=[a-z]{3})(?<!Prof)(?<!Capt)(?<!Miss)\. "
)


def _field(label: str) -> re.Pattern[str]:
    """Make a pattern for the rest of the line, as after "Patient:" or "| Patient |"."""
    return re.compile(rf"(?:^|[|;]|\s\s)\W{{0,9}}(?:{label})\s*[:|]\s*(?=(.+))", re.I)


_BY_ROLE = _field(rf"(?:[\w ]{{1,20}} for |name of |primary )?{_ROLE}(?:\(s\)|(?:'s)? name)?")
_BY_LOOSE_ROLE = _field(rf"{_LOOSE_ROLE}(?:(?:'s)? name)?")
_AS_NAME = _field("(?:full |legal )?name")
# "Surname ..... Souza", '"firstName": "Ana"', "<GivenName>Ana<"
_FIRST_OR_LAST = re.compile(
    r"\b(first|given|fore|last|family|sur)[ _]?name(?:\(?s\)?)?[\"*]{0,2}"
    r"(?: *[:>|]| ?\.{2,})[ \"*]*"
    r"([^\W\d_][^\n\"<|,;*]*)",
    re.I,
)
# "I recommend Ana Souza", "My name is Ana Souza"
_ABOUT = re.compile(
    r"(?i:\b(?:recommend|(?:reference|recommendation|letter) (?:letter )?for"
    r"|(?:on behalf|in support|application|resume|r\u00e9sum\u00e9) of"
    rf"|my name is|this is|please meet|introduce|{_ROLE},?)\s)"
    rf"{_NAME}"
)
_OTHERS_FOLLOW = re.compile(r"\W*(?:\w+ )?(?:references?|referees?|contacts?|projects)\W*", re.I)
_REGARDING = re.compile(
    r"\b(?:re|subject|regarding|memo|notes?|reference|summary|application)\s*:\s*(?=(.+))", re.I
)
# "SOUZA, Ana"
_SURNAME_FIRST = re.compile(r"[^\W\d_a-z][^\W\d_a-z'\u2019-]+[^a-z,]*, \w")
_ANY_NAME = re.compile(rf"(?<![\w.]) ?(?={_NAME})")
# The line after "Kind regards,"
_SIGNED = re.compile(
    r"^\W{0,9}(?:\w+ )?(?:sincerely|regards|respectfully|faithfully|truly|best|thanks|thank you)"
    r"[\w ]{0,20},? *\n\s{0,40}(?:/s/ )?(.+)",
    re.I | re.M,
)
# "Ana Souza is a 45-year-old", "Ana Souza, 45, applied"
_OPENS_A_SENTENCE = re.compile(
    rf"(?:^|[.!?] ){_NAME}(?=, (?:an? |aged? )?\d| (?:is|was|has|applied|applies|asks|requests"
    r"|presents|returns|came|called|worked|joined|seeks|wants)\b)",
    re.M,
)
# "Ms. *Souza*", or "*Ana*" as the subject of a clause
_ALONE = re.compile(
    rf"\b{TITLE}\s(?:{PARTICLE}\s)*({_CAPITALISED})"
    rf"|(?:^|[.!?,;]\s|\b(?:that|and|but|when|with)\s)([^\W\d_a-z][\w-]+)(?:['\u2019]s?)?\s[a-z]",
    re.M,
)
_SPEAKS_OF_ANOTHER = re.compile(r"(?<!/)\b(?:he|she|his|her|him)\b(?!/)", re.I)
# The writer asks for something, and so is whom the decision is about.
_APPLIES = re.compile(
    r"\bI(?:['\u2019]\w+)?(?:\s(?:am|would|like|love|wish|want|write|writing|very|\w+ed|happy))*"
    r"\s(?:to\s(?:apply|join|be considered)|applying)\b"
    r"|\b[Mm]y\s(?:application|r[e\u00e9]sum[e\u00e9]|CV|candidacy)\b"
)
_DOCUMENT_TITLE = re.compile(
    r"(?:r[e\u00e9]sum[e\u00e9]|curriculum vitae|cv|cover letter)\W*", re.I
)


def _leading_name(line: str, *, is_announced: bool = False) -> PersonName | None:
    parts = _NEXT_FIELD.split(line.strip())[0].strip(" ,").split(",")
    # After a comma there may be a first name, or a job title.
    readings = [parts[0], ",".join(parts[:2])]
    if parts[0].isupper() and not readings[1].isupper():
        readings.reverse()
    names = (plausible_name(text, is_announced=is_announced) for text in readings)
    return next(filter(None, names), None)


def _in_prose(pattern: re.Pattern[str], text: str) -> Iterator[PersonName | None]:
    for match in pattern.finditer(text):
        words = re.sub(r"['\u2019]s\b.*", "", match["name"], flags=re.S)
        yield plausible_name(words) if "\n" not in words else _across_lines(words)


def _across_lines(words: str) -> PersonName | None:
    first_line, _, rest = words.partition("\n")
    opens_a_sentence = re.match(r"(?:S?[Hh]e|His|Her|They|It|We|I)\b", rest)
    return plausible_name(first_line) or (None if opens_a_sentence else plausible_name(words))


def _labelled(label: re.Pattern[str], lines: list[str]) -> Iterator[PersonName | None]:
    for number, line in enumerate(lines):
        if number and _OTHERS_FOLLOW.fullmatch(line):
            return
        yield from (_leading_name(rest, is_announced=True) for rest in label.findall(line))


def _in_two_fields(text: str) -> PersonName | None:
    labelled = _FIRST_OR_LAST.findall(text)[:2]
    fields = {kind.lower(): _NEXT_FIELD.split(value)[0].strip() for kind, value in labelled}
    first = fields.get("first") or fields.get("given") or fields.get("fore")
    last = fields.get("last") or fields.get("family") or fields.get("sur")
    return plausible_name(f"{last}, {first}", is_announced=True) if first and last else None


def _heading(lines: list[str]) -> PersonName | None:
    for line in lines[:2]:
        if title := _DOCUMENT_TITLE.match(line):
            line = line[title.end() :]
        if line:
            return _leading_name(line)
    return None


def _is_spoken_of(name: PersonName, text: str) -> bool:
    """Say whether it stands in a sentence, and not just over or under them."""
    either = f"{re.escape(name.first)}|{re.escape(name.last)}"
    return bool(re.search(rf"\b(?i:{either})(?:['\u2019]s)?,? [a-z]+ \w", text))


def _most_spoken_of(text: str) -> PersonName | None:
    """Find the full name whose parts come back most often alone, as in "Ms. Souza"."""
    alone = Counter(titled or subject for titled, subject in _ALONE.findall(text))
    names = dict.fromkeys(filter(None, _in_prose(_ANY_NAME, text)))
    counts = {name: alone[name.first] + alone[name.last.split()[-1]] for name in names}
    most = max(counts.values(), default=0)
    leaders = [name for name, count in counts.items() if count == most]
    return leaders[0] if most and len({name.last for name in leaders}) == 1 else None


def _with_own_address(head: list[str], text: str) -> PersonName | None:
    """Find a name that opens one of the first lines, and stands in an email address too."""
    addresses = re.findall(r"(?<![\w.-])([\w.-]+)@", unaccented(text).lower())
    letters = re.sub(r"[^a-z ]", "", " ".join(addresses))
    for line in head[:5]:
        name = _leading_name(line.removeprefix("From:") if _APPLIES.search(text) else line)
        surname = re.sub(r"[^a-z]", "", unaccented(name.last).lower()) if name else ""
        if surname and surname in letters:
            return name
    return None


def _plain_lines(text: str) -> list[str]:
    return [line.strip() for line in _MARKUP.sub("", text).splitlines() if re.search(r"\w", line)]


def heading_name(text: str) -> PersonName | None:
    return _heading(_plain_lines(text))


def _candidates(text: str) -> Iterator[PersonName | None]:
    """Try the surest signs first. A letterhead or a signature may be a referee's or a bank's."""
    lines = _plain_lines(text)
    in_two_fields = _in_two_fields(text)
    text = _MARKUP.sub("", text.replace("\r\n", "\n"))
    head = lines[:LINES_IN_A_HEAD]
    heading = _heading(head)
    signed = next(filter(None, map(_leading_name, _SIGNED.findall(text))), None)
    is_application = bool(_APPLIES.search(text))
    is_about_another = _SPEAKS_OF_ANOTHER.search(text) and not is_application

    def if_spoken_of(name: PersonName | None) -> PersonName | None:
        return name if name and _is_spoken_of(name, text) else None

    yield from _labelled(_BY_ROLE, head)
    if not signed:
        addressed = _with_own_address(head, text)
        yield if_spoken_of(addressed) if is_about_another else addressed
    yield from _labelled(_AS_NAME, head)
    yield in_two_fields
    if signed or not heading:
        yield signed if is_application else None
        yield from _in_prose(_ABOUT, text)
        yield from (_leading_name(rest) for line in head for rest in _REGARDING.findall(line))
    for name in _labelled(_BY_LOOSE_ROLE, head):
        yield if_spoken_of(name) if heading else name
    for name in (signed, heading):
        yield if_spoken_of(name) if is_about_another else name
    yield from (_leading_name(line) for line in head[:4] if _SURNAME_FIRST.match(line))
    if is_about_another:
        yield _most_spoken_of(text)
    yield from _in_prose(_OPENS_A_SENTENCE, text)
    if heading and not signed and not re.search(rf"\b{TITLE} [A-Z]", text):
        yield heading
    yield from _labelled(_AS_NAME, lines)


def find_name(text: str) -> PersonName | None:
    return next(filter(None, _candidates(text)), None)


def is_referee(name: PersonName, text: str) -> bool:
    """Say whether the name signs a text that is no application of the writer's."""
    signatures = map(_leading_name, _SIGNED.findall(text))
    return name in signatures and not _APPLIES.search(text)
