"""The ways of writing an age or a gender, as patterns without word boundaries."""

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

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
DATE = (
    rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}"
    rf"|(?:(?:{_DAY}(?: of)?[- ])?{_MONTH}(?: {_DAY})?,?[- ])?(?:19|20)\d\d)"
)
"""Such as "02/11/1979", "4 July 1949" or "1963"."""

DESCENT = r"descent|heritage|origin|ancestry|background|ethnicity|extraction"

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

AFTER_A_LABEL = r"(?:[:=|\t]|(?<= )[-\u2013\u2014](?= ))"
"""What stands between a form's label and its value."""
