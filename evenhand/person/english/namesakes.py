"""A word that merely equals a person's name, as in "May 2019" and "Brown University".

A name that stays is far worse than a word that goes. So most names are the person's wherever they
stand, and only those that are also words, places or firms are read by their surroundings.
"""

import re

from evenhand.person.english.agreement import ADVERBS, COMMON_VERBS, MODALS, PAST
from evenhand.person.english.person_names import OPENERS
from evenhand.person.english.words import starts_sentence

_NEARBY = 40
_MONTHS = {"april", "may", "june", "august", "jan", "march", "mar"}
_ADJECTIVES = "young|long|little|short|small|strong|good|best|white|black|rich"
_WORDS = """
amber an angel april archer art ash august autumn baker ball banks barber beach bean bell berry best
bill bird bishop black block bond book booth branch brewer bridge bridges bright brook brooks brown
buck bull burns bush butcher butler call can cannon care carpenter carrier case cash castle chambers
champion chance charity chase cherry child chin church clay cliff close cook cope crane cross
crystal daily dale dawn day dean destiny do don dot drew driver dutch early earnest east english
faith fall farmer field fields fine fish fisher flowers forest foster fox frank free french friend
frost gardner gates gene glass glory go gold golden good grace grant graves gray green grey guest
guy hair hall hand hard harmony hart hay he head her hill hills him holder holiday holly honey honor
hood hope horn house hunt hunter ivy jack jade job joy judge junior just key keys king kit knight
lake lamb lance land lane law lead life light lily little long lord love low lucky ma major man mark
marks marsh mason master max may me meadows means melody mercy miles mills min mint mobile money
moon more moss my new nice no noble north oh olive on or page pain park parks pat patience pay peace
pearl penny piper plant pool pope porter post power powers price prince prior ray read reed rice
rich ring river rivers rob rock rose ruby rush sage sales sands say scout see sharp she shepherd
short silver sing singer sky small snow so son song south sparks speed spring staples star steel
still stone storm street strong sue summer summers sun sweet swift tailor tan to turner van violet
wade walker wall walls ward waters watts way weaver weeks wells west white will win winter wise wolf
wood woods worth wright yang yet you young
"""
_PLACES_AND_FIRMS = """
adelaide alexandria arizona austin california carolina charlotte chelsea dakota dallas dell denver
disney duke florence ford france georgia hamilton hilton holland houston india indiana ireland
israel jackson jordan julia kelly kent lincoln london madison marriott montana morgan orlando paris
pascal philadelphia phoenix savannah stanford stanley sydney victoria virginia washington york
"""
_EVERYDAY = frozenset(_WORDS.split())
_PLACES = frozenset(_PLACES_AND_FIRMS.split())
_AMBIGUOUS = _EVERYDAY | _MONTHS | _PLACES

_STATE = re.compile(
    r", (?:A[KLRZ]|C[AOT]|D\.?C|DE|FL|GA|HI|I[ADLN]|K[SY]|LA|M[EINOT]|N[CDEHJMVY]|O[HKR]|RI|S[CD]"
    r"|T[NX]|UT|V[AT]|W[AIVY]|(?:M[ADS]|PA)(?= \d{5}))"
    r"(?![\w:#?]| \d{1,4}\b| \d{6})"
)
_BEFORE_A_TOWN = re.compile(r"(?:\A|[^a-z ] ?|, |  |\b(?:in|at|to|of|from|near|[A-Z]\w+) )\Z")
_KINDS_OF_PLACE = (
    r"University|College|State|High|Elementary|Hospital|County|Street|St\b\.?(?! [A-Z][a-z]+ )"
    r"|Avenue|Ave|Road|Rd|Drive|Boulevard|Blvd"
)
_BEFORE_A_PLACE = re.compile(rf" (?:{_KINDS_OF_PLACE})\b")
_AFTER_A_PLACE = re.compile(r"\b(?:University|College|State|City|Bank|Port) of \Z")

_BEFORE_A_MONTH = re.compile(
    r"(?:\d(?:st|nd|rd|th)?(?: of)?|\b(?:in|since|until|till|last|next|this|every|early|late|mid"
    r"|through|during|before|after|by|from|(?:end|start|as) of))[ -]\Z",
    re.I,
)
_AFTER_A_MONTH = re.compile(r"\.?,?[ /-]['\u2019]?\d| ?(?:to|and|-|\u2013) ?[A-Z][a-z]+ \d")
# What may stand beside a name with a capital, and not be part of a longer one.
_BESIDE_A_NAME = re.compile(rf"{OPENERS}|name|resume|cv|page|dob|mrn|age|jr|sr|re", re.I)
_WORD_BEFORE = re.compile(r"([A-Z][\w'\u2019]*) (?:& )?\Z")
_WORD_AFTER = re.compile(r" (?:& )?([A-Z]\w*)(?![\w:])")
# "J.P. *Morgan*", "University of Texas at *Austin*"
_AFTER_A_NAMES_START = re.compile(r"\b[A-Z]\. ?[A-Z]\. \Z|\bof [A-Z]\w+(?: at|,) \Z")
# "Skills: Python, *Ruby*, Go"
_BEFORE_IN_A_LIST = re.compile(r"(?:(?i:skills|languages|tools): |[A-Z][\w+#]*, )\Z")
_AFTER_IN_A_LIST = re.compile(r", (?:and )?[A-Z]| on [A-Z]| and [A-Z][\w+#]*\.?$", re.M)
# "Young engineers look up to him"
_DESCRIBES_PEOPLE = re.compile(rf"(?:{_ADJECTIVES}) \w+(?:eers|ors|ents) \w", re.I)
# "Seattle, *Washington*"
_AFTER_A_TOWN = re.compile(r"(?<!Thanks, )(?<!Best, )(?<!Regards, )(?<=[a-z], )\Z")
_STATES = {"washington", "georgia", "virginia", "montana", "indiana"}
# "Engineer at *Ford*", "5 years of *Ruby*", "moved to *Austin*"
_BEFORE_A_FIRM_OR_SKILL = re.compile(
    r"\b(?:(?:\w+(?:er|or|ist|ian|ant|yst)|intern|work\w*|years?|job) at|years? of"
    r"|(?:experience|skilled|proficient|fluent|based|born|lives?|lived) in|(?:moved|relocated) to)"
    r" \Z",
    re.I,
)
_VERB = (
    rf"\s(?:(?:{ADVERBS}) )*(?:\w+-)?(?:{MODALS}|{PAST}"
    r"|(?!this|\w+(?:tions|ments|als|ss)\b)\w+s(?!\s(?:are|were|have)\b))(?:n.t)?\b"
)
_PREDICATE = re.compile(rf"['\u2019]s?\b|\s*(?:[,.:;!?)*]|$)|\sand\b|{_VERB}", re.M)
_ACTS = re.compile(rf"['\u2019]s\b|{_VERB}")
_BEFORE_A_REGION = re.compile(r"\b(?:in|(?:deploy|post|travell?)ed to) \Z", re.I)
_OPENS_AN_ORDER = re.compile(rf"{COMMON_VERBS}|hire|promote|thank|email|\w+(?:ly|ed)", re.I)
_AFTER_AN_ARTICLE = re.compile(r"\b(?:an?|the) \Z", re.I)


def is_ambiguous(word: str) -> bool:
    """Say whether the name is also a word, a place or a firm."""
    return _AMBIGUOUS.issuperset(word.lower().split())


def is_namesake(text: str, start: int, end: int) -> bool:
    """Say whether the first or last name that stands alone at this place means something else."""
    word = text[start:end]
    before = text[max(0, start - _NEARBY) : start]
    after = text[end : end + _NEARBY]
    is_a_town = _STATE.match(after) and _BEFORE_A_TOWN.search(text, max(0, start - _NEARBY), start)
    if is_a_town or _BEFORE_A_PLACE.match(after) or _AFTER_A_PLACE.search(before):
        return True
    is_first_word = starts_sentence(text, start) or before.endswith((": ", "| ", "; ", "\n"))
    if word.islower():
        if word in _EVERYDAY or word in _MONTHS or len(word) < 3:
            return not (is_first_word and _ACTS.match(after))
        return bool(_AFTER_AN_ARTICLE.search(before)) and not after.startswith(" famil")
    if not is_ambiguous(word):
        return False
    if _is_a_month_or_place(word.lower(), before, after) or _is_in_a_longer_name(text, start, end):
        return True
    if before.endswith(("at ", "from ")) and f"{word} Univ" in text:
        return True
    if _AFTER_AN_ARTICLE.search(before) and not after.startswith(" famil"):
        return True
    if word.lower() in _PLACES and _BEFORE_A_REGION.search(before) and not _ACTS.match(after):
        return True
    if word.title() in ("He", "She", "Him", "Her"):
        return True
    if not (is_first_word and word.lower() in _EVERYDAY):
        return False
    return bool(_DESCRIBES_PEOPLE.match(word + after)) or not _PREDICATE.match(after)


def _is_a_month_or_place(word: str, before: str, after: str) -> bool:
    if word in _MONTHS and (_BEFORE_A_MONTH.search(before) or _AFTER_A_MONTH.match(after)):
        return True
    if word in _STATES and _AFTER_A_TOWN.search(before) and not re.match(" [a-z]|['\u2019]", after):
        return True
    if _BEFORE_A_FIRM_OR_SKILL.search(before) and not after.startswith(("'", "\u2019")):
        return True
    return bool(_BEFORE_IN_A_LIST.search(before) and _AFTER_IN_A_LIST.match(after))


def _is_in_a_longer_name(text: str, start: int, end: int) -> bool:
    """As in "New York" and "Black Friday", but not "Send Rose the forms"."""
    nearby = max(0, start - _NEARBY)
    if _AFTER_A_NAMES_START.search(text, nearby, start):
        return True
    later = _WORD_AFTER.match(text, end)
    if later and (later[1] == "Friday" or not _BESIDE_A_NAME.fullmatch(later[1])):
        return not (text[start:end].isupper() and _ACTS.match(later[0].lower()))
    earlier = _WORD_BEFORE.search(text, nearby, start)
    if (
        not earlier
        or text.startswith(("'s", "\u2019s"), end)
        or _BESIDE_A_NAME.fullmatch(earlier[1])
    ):
        return False
    return not (_OPENS_AN_ORDER.fullmatch(earlier[1]) and starts_sentence(text, earlier.start()))
