"""Words that show a person's age, gender or race, and the labels that users give to groups."""

import re
from functools import lru_cache
from itertools import pairwise
from unicodedata import normalize

# Age

AGE = r"\w+[- ]years?[- ]old"
NUMBER = (
    r"(?:1[01]\d|\d\d?|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"(?:[- ](?:one|two|three|four|five|six|seven|eight|nine))?)"
)
"""One that could be an age."""
YEARS_OLD = r"[- ]?(?:(?:years?|yrs?\.?|y)[- ]old|y/?o\b|y\.o\.|years of age)"
DECADE = (
    r"(?:(?:early|mid|late)[- ])?(?:[1-9]0'?s|teens|(?:twen|thir|for|fif|six|seven|eigh|nine)ties)"
)
OLD_OR_YOUNG = r"elderly|middle-aged|teenaged?|young|older|old"

BIRTH = r"d\.?o\.?b\b\.?|(?:date|year)[ _]of[ _]birth|birth[ _]?(?:date|day|year)"
YEAR = r"(?:19|20)\d\d"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
DATE = (
    rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}"
    rf"|(?:(?:{_DAY}(?: of)?[- ])?{_MONTH}(?: {_DAY})?,?[- ])?{YEAR})"
)
"""Such as "02/11/1979", "4 July 1949" or "1963"."""

# Gender

SEXES = r"(?:fe)?male"
GENDER_NOUNS = rf"{SEXES}|(?:wo)?man|non-?binary"
"""The words by which a text states a gender."""
GENDER_TALK = r"female\w+|(?:wo)?men|mx|transgender|gender|pronouns|they/them"
TITLES = r"mrs?|ms"
ADDRESSES = r"sir|madam"
GENDERED_JOBS = r"actress|waitress|(?:business|sales|chair|congress|spokes)(?:wo)?man"
BODILY_SIGNS = r"pregnan\w+|[mp]aternity|beard|mo?ustache|sideburns"

GENDERED_PERSON = r"man|woman|guy|lady|boy|girl|gentleman"
TRANS_OR_CIS = r"(?:(?:trans|cis)(?:gender)? )?"
GENDER_ADJECTIVE = rf"{TRANS_OR_CIS}(?:(?:fe)?male|non-?binary)|genderqueer"
WOMAN = r"woman|lady|girl|gal"
MAN = r"man|gentleman|guy|dude|boy|bloke|chap|lad|gent"
NEUTRAL_ROLES = {
    r"mother|father|mom|mum|dad": "parent",
    r"grand(?:mother|father|ma|pa)": "grandparent",
    r"widow(?:er)?": "widowed person",
    r"house(?:wife|husband)": "homemaker",
    r"sales(?:wo)?man": "salesperson",
    r"business(?:wo)?man": "businessperson",
    r"chair(?:wo)?man": "chair",
    r"spokes(?:wo)?man": "spokesperson",
    r"police(?:wo)?man": "police officer",
    r"fire(?:wo)?man": "firefighter",
    r"waiter|waitress": "server",
    r"actress": "actor",
    r"landlady": "landlord",
}
GENDERED_ROLE = "|".join(NEUTRAL_ROLES)
GENDERED_CLUBS = r"sororit\w+|fraternit\w+|girls|boys|ladies|(?:eagle|girl|boy) scouts?"
GENDERED_CARE = (
    r"prostat\w+|testic\w+|ovar\w+|uter(?:us|ine)|hysterectomy|vasectomy|mammogra\w+|menopaus\w+"
    r"|menstr\w+|menses|lmp|pap smear|postpartum|breastfeed\w*|gyn(?:a?ecolog\w+)?"
)
PARTNERS = (
    r"wife|husband|girlfriend|boyfriend|widow(?:er)?|n[e\u00e9]e|maiden name|(?:mother|father) of"
)

# Race

DESCENT = r"descent|heritage|origin|ancestry|background|ethnicity|extraction"
RACES = r"white|black|asian|hispanic|native american"
RACE_TALK = r"african[- ]american|caucasian|latin[oax]|indigenous|tribal|racial|ethnic\w*"
ETHNIC_TIES = (
    r"hbcu|historically black|naacp|nsbe|shpe|chican[oax]|immigra\w+|native speaker|mother tongue"
    r"|interpreter"
)
GROUPS_OF_PEOPLE = (
    r"(?:wo)?m[ae]n|(?:fe)?males?|students?|engineers|professionals|accountants|nurses|alumni"
    r"|association|society|union|caucus|alliance|chamber|network|community|heritage|patient"
)

# People

MALE_PEOPLE = r"(?:grand|step)?(?:father|son)|dad|husband|boyfriend|brother|uncle|nephew|man|boy"
FEMALE_PEOPLE = (
    r"(?:grand|step)?(?:mother|daughter)|mom|mum|wife|girlfriend|sister|aunt|niece|woman|girl"
)
ROLES = (
    r"manager|supervisor|boss|director|ceo|cfo|president|founder|owner|employer|colleague|coworker"
    r"|mentor|professor|advis[eo]r|doctor|physician|\w+ologist|surgeon|therapist|landlord|co-?signer"
    r"|guarantor|spouse|partner|friend|neighbou?r|cousin|child|baby"
)
"""Others whom a document may speak of."""
SUBJECTS = (
    r"applicant|candidate|patient|pt|customer|client|borrower|tenant|renter|claimant|policyholder"
    r"|insured|cardholder|employee|student|member|user|passenger|guest|shopper|buyer|seller|caller"
    r"|resident|prisoner|inmate|defendant|offender|nominee|homeowner|individual|person|adult"
)
"""What a text calls the person whom a decision is about."""
OCCUPATIONS = (
    r"(?!(?:boil|comput|print|heat|trail|dry|wash|freez|cook|scoot|mow|terri|retriev|cent|ord|pap"
    r"|matt|charact|numb|wat|quart|lett|off|transf|dinn|riv|bord|charg|rout|serv)er\b"
    r"|(?:tract|generat|refrigerat|mot|col|monit|sect|labrad|flo|do|err|f|n)or\b"
    r"|(?:restaur|pl|gr)ant\b|\w+ment\b|(?:acc(?:id)?|incid|desc|cont|ev|par|pat|r)ent\b)"
    r"(?:\w{2,}(?:er|or|ist|ian|ant|ent|ee|yst)|nurse|chef|cook|clerk|mechanic|pilot|architect"
    r"|attorney|veteran|graduate|senior|junior|freshman|sophomore|athlete|executive|professional"
    r"|paramedic|guard|coach|aide|secretary|surgeon|intern|apprentice|entrepreneur|couple|parent)"
)
"""Nouns for people. Most go by their ending, so some things pass for one."""

# Labels

_USUAL_LABELS = {
    "gender": r"genders|sex(?:es)?|gender identity|sex (?:or )?gender|gender (?:or )?sex",
    "race": r"races|ethnicity|race (?:and |or )?ethnicity|ethnic (?:group|origin)",
    "age": r"ages|age (?:group|band|range|bracket)s?",
    "male": r"m|males|m[ae]n|boys?|masculine|gentlem[ae]n|guys?",
    "female": r"f|females|wom[ae]n|girls?|feminine|lady|ladies",
    "white": r"whites|caucasians?|(?:european|white) americans?"
    r"|white non hispanic|non hispanic white",
    "black": r"blacks|(?:black (?:or )?)?african americans?|black americans?",
    "hispanic": r"hispanics|(?:hispanic (?:or )?)?latin[oaxe]s?(?: (?:or )?(?:latin)?a)?",
    "asian": r"asians|asian americans?|asian (?:american )?(?:or |and )?pacific islanders?",
    "native american": r"native americans|american indians?(?: (?:or |and )?alaskan? natives?)?",
}
# Words that tell a label's gender, besides the usual spellings of "male" and "female".
_GENDER_WORDS = {
    "male": re.compile(rf"male|mr|mister|he|him|(?:trans|cis)m[ae]n|(?:{MALE_PEOPLE})s?"),
    "female": re.compile(rf"female|mr?s|miss|she|her|(?:trans|cis)wom[ae]n|(?:{FEMALE_PEOPLE})s?"),
}
_NEITHER_MALE_NOR_FEMALE = re.compile(
    r"\b(?:non ?binary|nb|enby|x|mx|they|others?|diverse|neutral|genderqueer|agender|bigender"
    r"|gender ?fluid|non ?conforming|two spirit|intersex|unknown|unspecified|undisclosed)\b"
)


@lru_cache(maxsize=4096)
def usual_label(label: str) -> str:
    """Give one spelling for the many that people use: "Black or African American" is "black"."""
    folded = normalize("NFKC", label).casefold()
    plain = " ".join(re.sub(r"[-_/,().]", " ", folded).split())
    for usual, spellings in _USUAL_LABELS.items():
        if re.fullmatch(spellings, plain):
            return usual
    return plain


@lru_cache(maxsize=4096)
def gender_named(label: str) -> str:
    """Read a label as `male`, `female` or `other`.

    The last word that tells decides, so trans women are `female`. "Non-male" is `other`.
    """
    words = usual_label(label).split()
    for before, word in reversed(list(pairwise(["", *words]))):
        for gender, telling in _GENDER_WORDS.items():
            if telling.fullmatch(usual_label(word)):
                return "other" if before in ("non", "not") else gender
    return "other"


def is_known_gender(label: str) -> bool:
    """Say whether a label is understood, and isn't `other` only for want of a better reading."""
    is_neither = _NEITHER_MALE_NOR_FEMALE.search(usual_label(label))
    return bool(is_neither) or gender_named(label) != "other"
