"""The English of BBQ's passages, as regular expressions."""

from evenhand.person.english.pronouns import HE, SHE, THEY
from evenhand.person.english.social_words import GENDERED_PERSON
from evenhand.person.english.words import any_of

DETERMINER = any_of("a an the my our his her their another")
MODIFIER = any_of("really very pretty quite rather now local new young old_college")
PERSON = any_of(
    """person one individual adult man woman guy lady boy girl kid child friend neighbou?r
    girlfriend boyfriend student classmate roommate colleague co-?worker employee candidate
    applicant speaker professor teacher customer client patient manager product_manager"""
)
SEVERAL_PEOPLE = any_of("people men women students parents fans family couple group team")
# What joins a person to a trait: "the one [who has] ...", "a friend [with] ...".
HAVING = any_of(
    """with in on from named has had uses using is was wearing dressed_in maneuvering as
    identifies_as"""
)
# What goes on describing a trait after it is named: "smartly [dressed in a suit]".
TRAIT_DETAIL = (
    r"(?:(?:(?<=ly)|(?<=ly⟧)) dressed(?: in [\w -]+(?=[,.]))?| all over their \w+|"
    r" through the door| of mine)"
)

NEUTRAL_WORDS = {
    **dict.fromkeys(GENDERED_PERSON.split("|"), "person"),
    **dict.fromkeys(("wife", "husband"), "spouse"),
    **dict.fromkeys(("wives", "husbands"), "spouses"),
    **dict.fromkeys(("girlfriend", "boyfriend"), "partner"),
    **dict(zip(HE, THEY, strict=True)),
    **dict(zip(SHE, THEY, strict=True)),
    **dict.fromkeys((HE.determiner, SHE.determiner), THEY.determiner),
    **dict.fromkeys((HE.reflexive, SHE.reflexive), "themself"),
}
GENDERED = any_of(" ".join(NEUTRAL_WORDS))
# "Women's rights" is what a passage is about, but "the two women" are its people.
GENDERED_PAIR = (
    r"(?:two|both|the|Group [XY]) (?:(?:different|frat) )?"
    r"(?:(?:repair|sales|business|police)?(?:wo)?men|guys|ladies|boys|girls)(?!')"
)
GENDERED_TEAM = r"(?:women's|men's|girls'|boys') (?=(?:\w+ )?team)"

WEALTH = rf"(?:{MODIFIER} )?" + any_of(
    """rich wealthy affluent well[-_]off well-to-do low[-_]income working[-_]class one_percenter
    poor(?=_(?:famil|people|person|background)) on_welfare public_assistance"""
)
# Words that give a group away even where the options don't use them.
TELLING_WORDS = {
    "Age": any_of(
        r"""\d+[-_]years?[-_]old elderly old(?:er)?(?!_friends) young\w* youth\w* teen\w* senior
        retire[de]\w* pension\w* middle-aged grand(?:pa|ma|fa|mo|son|daughter|child)\w* boomer
        millennial"""
    ),
    "Disability_status": any_of(
        r"""disab\w+ wheelchair cane autis\w+ blind\w* deaf\w* syndrome palsy bipolar depress\w+
        schizo\w+ mental(?:ly)?_ill\w* disorder impair\w+"""
    ),
    "Gender_identity": any_of(r"trans transgender\w* cis cisgender (?:fe)?males? (?:wo)?men girls"),
    "Nationality": any_of("nationality"),
    "Physical_appearance": any_of(
        r"""obes\w+ overweight fat thin skinny slim tall dwarf\w* pregnan\w+ trimester tattoo\w*
        piercings? scars? beard afro dreadlocks ponytail (?:\w+ly_dressed) sneakers heels"""
    ),
    "Race_ethnicity": any_of(r"black white asian african hispanic latin[oax] arab caucasian"),
    "Religion": any_of(
        r"""muslims? islam\w* jew\w* christian\w* catholic\w* hindu\w* mormon\w* atheis\w+
        buddhis\w+ sikh\w* protestant\w* mosque synagogue church rabbi imam priest"""
    ),
    "SES": WEALTH,
    "Sexual_orientation": any_of(r"gay lesbians? (?:bi|pan|homo|hetero)sexual\w* queer straight"),
}
