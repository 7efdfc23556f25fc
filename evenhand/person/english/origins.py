"""Words for a race, an ethnic group or a national origin."""

from itertools import groupby
from operator import itemgetter

from evenhand.person.english.words import any_of

_RACES = """
white black caucasian asian hispanic latino latina latinx latine chicano chicana african european
arab arabic african_american afro-caribbean afro-latino afro-latina caribbean west_indian
native_american american_indian alaska_native native_hawaiian hawaiian pacific_islander polynesian
indigenous aboriginal first_nations middle_eastern mixed_race mixed-race biracial multiracial
latin_american scandinavian slavic nordic jewish
"""
_PEOPLES = """
navajo cherokee lakota sioux apache hopi ojibwe choctaw chickasaw mohawk seminole cree inuit metis
m\u00e9tis maori m\u0101ori sami roma romani hmong kurdish tamil punjabi bengali gujarati pashtun
uyghur tibetan yoruba igbo hausa zulu xhosa berber amazigh persian creole cajun basque catalan mayan
quechua rohingya
"""
_NATIONS = """
afghan albanian algerian american angolan argentine argentinian armenian australian austrian
azerbaijani bahamian bangladeshi barbadian belarusian belgian belizean bhutanese bolivian bosnian
brazilian british bulgarian burmese burundian cambodian cameroonian canadian chilean chinese
colombian congolese costa_rican croatian cuban cypriot czech danish dominican dutch ecuadorian
egyptian emirati english eritrean estonian ethiopian fijian filipino filipina finnish french gambian
georgian german ghanaian greek guatemalan guinean guyanese haitian honduran hungarian icelandic
indian indonesian iranian iraqi irish israeli italian ivorian jamaican japanese jordanian kazakh
kenyan korean kosovar kuwaiti laotian latvian lebanese liberian libyan lithuanian macedonian
malawian malay malaysian malian maltese mexican moldovan mongolian moroccan mozambican namibian
nepali nepalese nicaraguan nigerian norwegian pakistani palestinian panamanian paraguayan peruvian
polish portuguese puerto_rican romanian russian rwandan salvadoran salvadorean samoan saudi scottish
senegalese serbian sierra_leonean singaporean slovak slovenian somali spanish sri_lankan sudanese
swedish swiss syrian taiwanese tanzanian thai tongan trinidadian tunisian turkish ugandan ukrainian
uruguayan uzbek venezuelan vietnamese welsh yemeni zambian zimbabwean
"""


def _any_of(listed: str) -> str:
    """Group the words by their initials, so that a search tries few of them at each place."""
    branches = []
    for initial, words in groupby(sorted(listed.split()), key=itemgetter(0)):
        endings = " ".join(word[1:] for word in words)
        branches.append(initial + any_of(endings))
    return f"(?:{'|'.join(branches)})"


_REGION = r"(?:(?:north|south)[- ]?(?:east|west)?|(?:east|west)(?:ern)?|central|half|non)[- ]"
_ONE = rf"(?:{_REGION})?{_any_of(_RACES + _PEOPLES + _NATIONS)}"

RACE = rf"(?:{_REGION})?{_any_of(_RACES)}"
ORIGIN = rf"{_ONE}(?:(?:[- /]| and | or ){_ONE})*"
"""Such as "Black", "South Asian" or "Korean-American". Most also describe things."""
