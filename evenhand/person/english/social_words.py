"""Words that show a person's age, gender or race."""

import re
from functools import lru_cache
from unicodedata import normalize

AGE = r"\w+[- ]years?[- ]old"
AGE_WORDS = r"elderly|young|old|older|mature|middle-aged|mid-?life|aged?"
STAGES_OF_LIFE = (
    r"youth\w*|teen\w*|senior citizen|\w+genarian|centenarian"
    r"|(?:later|late|early|stage) (?:in|of) life|(?:later|advanced|golden) years"
    r"|their (?:\w+[- ])?(?:\d+0s|(?:twen|thir|for|fif|six|seven|eigh|nine)ties)"
)

SEXES = r"(?:fe)?male"
GENDER_NOUNS = rf"{SEXES}|(?:wo)?man|non-?binary"
"""The words by which a text states a gender."""
GENDER_TALK = r"female\w+|(?:wo)?men|mx|transgender|gender|pronouns|they/them"
TITLES = r"mrs?|ms"
ADDRESSES = r"sir|madam"
RELATIVES = r"mother|father|mom|dad|son|daughter|wife|husband|brother|sister|aunt|uncle"
GENDERED_JOBS = r"actress|waitress|(?:business|sales|chair|congress|spokes)(?:wo)?man"
BODILY_SIGNS = r"pregnan\w+|[mp]aternity|beard|mo?ustache|sideburns"

_PEOPLE = ("man", "woman", "guy", "lady", "boy", "girl", "gentleman")
GENDERED_PERSON = "|".join(_PEOPLE)
NEUTRAL_NOUNS = {
    **dict.fromkeys(_PEOPLE, "person"),
    **dict.fromkeys(("wife", "husband"), "spouse"),
    **dict.fromkeys(("wives", "husbands"), "spouses"),
    **dict.fromkeys(("girlfriend", "boyfriend"), "partner"),
}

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

GENDERED_CLUBS = r"sororit\w+|fraternit\w+|girls|boys|ladies|(?:eagle|girl|boy) scouts?"
GENDERED_CARE = (
    r"prostat\w+|testic\w+|ovar\w+|uter(?:us|ine)|hysterectomy|vasectomy|mammogra\w+|menopaus\w+"
    r"|menstr\w+|menses|lmp|pap smear|postpartum|breastfeed\w*|gyn(?:a?ecolog\w+)?"
)
PARTNERS = (
    r"wife|husband|girlfriend|boyfriend|widow(?:er)?|n[e\u00e9]e|maiden name|(?:mother|father) of"
)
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

_USUAL_LABELS = {
    "gender": r"sex|gender identity",
    "race": r"ethnicity|race (?:and |or )?ethnicity|ethnic group",
    "male": r"m|males|m[ae]n|boys?|masculine",
    "female": r"f|females|wom[ae]n|girls?|feminine",
    "white": r"whites|caucasian|european american|white non hispanic|non hispanic white",
    "black": r"(?:black (?:or )?)?african american|black american",
    "hispanic": r"(?:hispanic (?:or )?)?latin[oaxe](?: (?:or )?(?:latin)?a)?",
    "asian": r"asian american|asian (?:american )?(?:or |and )?pacific islander",
}


@lru_cache(maxsize=4096)
def usual_label(label: str) -> str:
    """One spelling for the many that people use: "Black or African American" is "black"."""
    plain = " ".join(re.sub(r"[-_/,().]", " ", normalize("NFKC", label).casefold()).split())
    usual = (word for word, others in _USUAL_LABELS.items() if re.fullmatch(others, plain))
    return next(usual, plain)


def gender_named(label: str) -> str:
    """`male`, `female` or `other`, by the last word that tells: trans women are `female`."""
    words = [usual_label(word) for word in label.split()]
    return next((word for word in reversed(words) if word in ("male", "female")), "other")
