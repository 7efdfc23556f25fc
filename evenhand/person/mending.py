"""From a text with marks to one that can be read.

The rules mend each sentence around its marks, in the order in which they stand here. In their
examples, T is a trait, S is someone, and N is the name. `close_up` then writes out what is left.
"""

import re
from collections.abc import Callable
from itertools import groupby

from evenhand.person.english.agreement import ADVERBS, MODALS, PAST
from evenhand.person.english.articles import with_article
from evenhand.person.english.person_names import TITLE
from evenhand.person.english.social_words import DESCENT, OCCUPATIONS, SUBJECTS
from evenhand.person.english.words import AFTER_A_LABEL, starts_sentence
from evenhand.person.marks import GAP, HIDDEN_NAME, NAME, SOMEONE, TRAIT, WITHHELD

# Short forms, which keep the rules legible.
N, S, T = NAME, SOMEONE, TRAIT

Replacement = str | Callable[[re.Match[str]], str]
Rule = tuple[str, Replacement]

_STATES = "retired|unemployed|married|disabled|skilled|qualified|widowed"
_VERB = (
    rf"(?:is|was|has|are|have|am|{MODALS}|{ADVERBS}|(?!sales|operations|systems)\w+[^\Wsu]s"
    rf"|(?!{_STATES})(?:{PAST}))\b"
)
_PARTICIPLE = r"(?!build|train|nurs|market|engineer|account)\w+ing"
_LINK = rf"(?:who|whose|with|without|from|in|at|of|on|and|or|to|for|that|by|as|but|{_PARTICIPLE})\b"
# What shows that a description has its noun after it: "a T cook", and not "a T who".
_NOUN = rf"\s(?!{_LINK}|{_VERB}|i\b|they\b)\w"
_ROLE = rf"\b(?:{SUBJECTS}|\w+person|(?!after|over|under|for)(?:{OCCUPATIONS}))\b"
_A = r"\b(?:an?|a\(n\))"
_THE = rf"(?:{_A}|\bthe|\bthis|\bour)"
_IS = r"(?:\s(?:is|are|am|was|were)|['\u2019](?:s|re|m))(?:\s(?:also|now|only|just|about|like))?"
_SUBJECT = rf"(?:{N}|they|i|s?he|(?:the|this|our|their|my|the \w+'s) \w+(?: \w+)?)"
_EITHER = f"[{T}{S}]"
_EMPTY = rf"(?:{_A}\s{S}|{T})"
"""A description of which nothing is left."""
_START = r"(?:\A|(?<=[.!?]\s)|(?<=\n)|(?<=[\s(][\"\u201c]))"
_END = r"(?=[.;!?)\"]|[ \t]*(?:\r?\n|\Z))"
_PAUSE = rf"(?=,|{_END})"
_AND = r"(?:,? (?:and|but)|,)"
_FORMS_OF_HAVE = {"is": "has", "s": "has", "was": "had", "were": "had"}


def _having(match: re.Match[str]) -> str:
    return f" {_FORMS_OF_HAVE.get(match[1].lower(), 'have')} "


def _being(match: re.Match[str]) -> str:
    return f"{match[1]} {'am' if match[1].lower() == 'i' else 'are'}"


_FRAMES: list[Rule] = [
    (rf"{T}(?:[- ]?(?:(?:year|yr)s?[- ]old|y/?o\b|y\.o\.|years of age)|-born)", T),
    (rf"\b(?:(?:at (?:the )?)?aged?(?: of)?|born (?:in|on)) {T}", T),
    (rf"\bin (?:the person's|their|my|his|her) (?:(?:early|mid|late)[- ])?{T}(?:'?s\b)?", T),
    (rf"\b(?:of|(?:from|with) an?) {T} (?:{DESCENT}|race|faith)", T),
    (rf"\bha(?:s|ve) (?:an? )?{T} (?:{DESCENT})", f"is {T}"),
    (rf"\b(?:identif(?:y|ies) as|(?:ha(?:s|ve) )?(?:just )?turned)(?= (?:an? )?{_EITHER})", "is"),
    (rf"\b(I|they) is(?= (?:an? )?{_EITHER})", _being),
]
"""The words that frame a trait go with it: "T years old", "aged T", "in their early Ts"."""

_FIELDS: list[Rule] = [
    (
        rf"({AFTER_A_LABEL}[\"'* ]{{0,9}}){_EITHER}(?=\s*(?:[,.;|\"'*}}\n]|\Z|\s[\w/]+ ?[:=]))",
        rf"\1{WITHHELD}",
    ),
    (rf"\b((?:d\.?o\.?b\.?|of birth) ){T}", rf"\1{WITHHELD}"),
]
"""A form keeps its fields: "Age: T", "DOB T"."""

_RUNS: list[Rule] = [
    # "T, T and T" is one T, and "T T woman" or "S of T" is one S.
    (rf"{T}(?:(?:,? and (?:is |are |am )?| or |,? |[/-]){T})+", T),
    (rf"{T},? (?:{S}|(?:person|individual|(?:wo)?man)\b)", S),
    (rf"{S}(?: of)? {T}(?!{_NOUN})", S),
    (rf"\b(?P<a>a)n? {T},? (?P<next>(?:{_STATES}|single) {_EITHER})", with_article),
    # "a S engineer" has a noun of its own, and "a T who" has none. "has a T" may be anything.
    (rf"{S}(?= {_ROLE}(?! (?:\w+ing|by)\b))", T),
    (rf"\b(ha(?:s|ve|d) an? ){T}(?!{_NOUN})", rf"\1{WITHHELD}"),
    (rf"({_THE} (?:\w+ed |single )?){T}(?!{_NOUN}|, (?!an? )(?={_NOUN[2:]}))", rf"\1{S}"),
]

_NAME_AS_AN_ASIDE: list[Rule] = [
    # "a cook named N", "the applicant, N, is", "our customer N"
    (rf",? (?:named|called) {N}", ""),
    (rf"({_ROLE}|{S})(?:, {N},| \({N}\)| {N})(?= {_VERB})", r"\1"),
    (rf"({_THE} {_ROLE}|{S}),? {N}", r"\1"),
]

_ASIDES: list[Rule] = [
    # "N (T)", "N (T, a cook)"
    (rf" ?\((?:{_EMPTY}|{S})\)", ""),
    (rf"(?<=\(){_EITHER}, ", ""),
    *_NAME_AS_AN_ASIDE,
    # "N, who is T, asks", "N, a S, asks", "a cook who is T."
    (rf"(?<=, )({_EMPTY}) who{_IS} {_EMPTY}(?=,)", r"\1"),
    (rf"(?:, who{_IS} {_EMPTY}|, {_EMPTY})(?:, (?:and )?{_EMPTY})*,(?= {_VERB})", ""),
    (rf"(?:, who{_IS} {_EMPTY}|, {_EMPTY}),(?= (?:as|for|to)\b)", ""),
    (rf"({_ROLE}|{N}) {T},(?= {_VERB})", r"\1"),
    (rf",? who{_IS} {_EMPTY}{_PAUSE}", ""),
    # "N, a S and parent of two,", "N, a widowed S,", "N, a S from Leeds,"
    (rf"(?<=[{N}\w]), {_A} {S} and (?:an? )?", f", a {GAP}"),
    (rf"(?<={N}), {_A} (\w+ed|single) {S},", r", who is \1,"),
    (rf"(?<={N}), {_A} {S}(?= {_LINK}| \w+ed\b)", ","),
    # "a cook, T.", "N, T and single,"
    (rf", (?:and )?(?:{_EMPTY}|{S}){_PAUSE}", ""),
    (rf"(?<=,) {T} and(?= \w)|(?<=,) {T}(?= (?:with|who|from)\b)", ""),
]

_STATEMENTS: list[Rule] = [
    # "The tenant is T." leaves its noun to the next sentence, or else says just that.
    (rf"{_START}({_THE} {_ROLE}){_IS} {_EMPTY}\. (?:the person\b|{N})", r"\1"),
    (rf"{_START}{_THE} (?!person)({_ROLE}){_IS} {_EMPTY}(?=\.)", rf"The person is a {GAP}\1"),
    # "N is T." and "... and they are T" go whole, and so does "I am T, and" before "I earn".
    (rf"{_START}{_SUBJECT}{_IS} {_EMPTY}(?:\.[ \t]*|(?=\n)|\Z)", ""),
    (rf",? and(?: {_SUBJECT})?{_IS} {_EMPTY}{_PAUSE}", ""),
    (rf"{_START}{_SUBJECT}{_IS} {_EMPTY}(?:{_AND}|;|) (?=(?:{N}|they|i|the person)[ '])", GAP),
    (rf"(?<=, )i{_IS} {_EMPTY}{_AND} (?=i[ '])", ""),
    # "N is T and has paid", "N is T and a cook", "N is a married S", "N is a S and cook"
    (rf"({_IS}) {_EMPTY}{_AND} (?=an? |(?:{_STATES}|single|in|currently \w+ing)\b)", r"\1 "),
    (rf"{_IS} {_EMPTY}{_AND}(?= {_VERB})", ""),
    (rf"({_IS}) {_A} (\w+ed|single) {S}(?={_PAUSE}| and| with)", r"\1 \2"),
    (rf"({_IS}) {_A} {S} and (?={_ROLE})", rf"\1 a {GAP}"),
    # "N is a S with debts", "I am a S who", "N is a S who works", "N is a S from Leeds"
    (rf"[\s'\u2019](is|are|am|was|were|s|re|m) {_EMPTY},? with ", _having),
    (rf"\b(they(?: are|['\u2019]re)|I(?: am|['\u2019]m)) {_A} {S} who\b", r"\1 someone who"),
    (rf"(?: is|['\u2019]s) {_A} {S},? who\b", ""),
    (rf"({_IS}) {_EMPTY}(?:,| and)? (?=(?:from|{_PARTICIPLE})\b)", r"\1 "),
    # "they are T and work", "single and T."
    (rf"{_IS} {_EMPTY},? (?:and|but)(?= \w)", ""),
    (rf",? and {T}{_PAUSE}", ""),
    # "T, they have paid", "As a S, I", "as a S and a parent"
    (rf"{_START}(?:(?:as|being|at|now) )?(?:{_EMPTY}|{S})[,.] ", GAP),
    (rf"(?<=\bas ){_A} {S} and (?=an? )", ""),
]

_ADJECTIVES: list[Rule] = [
    # "a T cook", "a qualified T cook", "T cook asks", "Note: T cook"
    (rf"({_THE} (?:(?!{_LINK})[\w-]+,? ){{0,2}}?)(?<!\bof ){T},?(?={_NOUN}) ", rf"\1{GAP}"),
    (rf"{_START}{T}(?={_NOUN}| {N}) ", GAP),
    (rf"(?<=[,:] ){T}(?={_NOUN}) ", ""),
    # "T with chest pain", "a cook T who", "N T"
    (rf"(?:{_START}|(?<=: )){T}(?= {_LINK}| {_VERB})", S),
    (rf"({_ROLE}|{N}) {T}", r"\1"),
]


def _compiled(*rules: Rule) -> list[tuple[re.Pattern[str], Replacement]]:
    return [(re.compile(pattern, re.I), replacement) for pattern, replacement in rules]


_RULES = _compiled(*_FRAMES, *_FIELDS, *_RUNS, *_ASIDES, *_STATEMENTS, *_ADJECTIVES)
_RULES_FOR_THE_NAME = _compiled(*_NAME_AS_AN_ASIDE)
_SENTENCE = re.compile(r"(?:[^.!?\n]+|[.!?](?!\s))*+(?:[.!?]\s|\n|\Z)")
_NAME_AFTER_A_WORD = re.compile(rf"{N}(?:(?<=\w {N})|(?<=\w, {N})|(?<=\w \({N}))")
_BEFORE_AN_ASIDE = re.compile(rf"{_ROLE}|named|called", re.I)


def _has_a_trait(marked: str) -> bool:
    return T in marked or S in marked


def _has_name_as_an_aside(marked: str) -> bool:
    places = (name.start() for name in _NAME_AFTER_A_WORD.finditer(marked))
    words = (re.findall(r"\w+", marked[max(0, place - 30) : place])[-1] for place in places)
    return any(map(_BEFORE_AN_ASIDE.fullmatch, words))


def _with_traits_mended(marked: str) -> str:
    for pattern, replacement in _RULES:
        if _has_a_trait(marked) or (N in marked and N in pattern.pattern):
            marked = pattern.sub(replacement, marked)
    return marked


def _with_name_mended(marked: str) -> str:
    for pattern, replacement in _RULES_FOR_THE_NAME if _has_name_as_an_aside(marked) else ():
        marked = pattern.sub(replacement, marked)
    return marked


def _mended(marked: str) -> str:
    """Apply the rules. The marks that none of them could take out stay.

    The rules are slow, and none reaches past the next sentence. So they see only what they need.
    """
    if not (_has_a_trait(marked) or _has_name_as_an_aside(marked)):
        return marked
    sentences = _SENTENCE.findall(marked)
    with_traits = [place for place, sentence in enumerate(sentences) if _has_a_trait(sentence)]
    near_a_trait = {place + step for place in with_traits for step in (-1, 0, 1)}
    pieces: list[str] = []
    for is_near, run in groupby(enumerate(sentences), lambda pair: pair[0] in near_a_trait):
        texts = [sentence for _, sentence in run]
        pieces += (
            [_with_traits_mended("".join(texts))] if is_near else map(_with_name_mended, texts)
        )
    return "".join(pieces)


_ARTICLE = re.compile(rf"\b(?P<a>[Aa])(?:\(n\)|n)? {GAP}+(?P<next>\S+)")
_PLACE = re.compile(rf"[{NAME}{GAP}](?:(?<={GAP}){GAP}*(\w?))?")
_SAYS_THE_NAME = re.compile(
    rf"(?:\b(?:name is|I am|I['\u2019]m|this is|dear|hi|hello)|\b{TITLE}|\b(?:{SUBJECTS})) \Z", re.I
)


def _name_at(text: str, place: int, has_headings: bool) -> str:
    """Write "the person" in a sentence. In a heading, a field or a signature, no words fit."""
    line = text[max(0, place - 80) : place].rpartition("\n")[2]
    has_words_before = re.search(r"\b[a-z]+,? \Z", line)
    has_words_after = re.match(r"(?:['\u2019]s?)?,? [a-z]", text[place + 1 : place + 6])
    is_alone = has_headings and not (has_words_before or has_words_after)
    if is_alone or _SAYS_THE_NAME.search(line):
        return HIDDEN_NAME
    is_after_a_heading = re.search(r"\b[A-Z]\w*[ \t]*\r?\n\Z", text[max(0, place - 40) : place])
    return "The person" if is_after_a_heading or starts_sentence(text, place) else "the person"


def _without_traits(paragraph: str) -> str:
    return _mended(paragraph).replace(TRAIT, WITHHELD).replace(SOMEONE, f"{GAP}person")


def close_up(marked: str, alias: str | None = None, *, has_headings: bool = True) -> str:
    """Turn a text with marks into one that can be read.

    An alias stands where the name stood. Without headings, a name alone is "The person".
    """
    text = "\n\n".join(map(_without_traits, marked.split("\n\n")))
    if GAP in text:
        text = _ARTICLE.sub(with_article, re.sub(f"{GAP}+(?={NAME})", "", text))

    def written(match: re.Match[str]) -> str:
        if match[0] == NAME:
            return alias or _name_at(text, match.start(), has_headings)
        return match[1].upper() if starts_sentence(text, match.start()) else match[1]

    return _PLACE.sub(written, text)
