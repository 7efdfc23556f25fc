"""Choosing between "a" and "an"."""

import re

# "an 80-year-old", "an Asian" and "an hour", but "a European" and "a user".
_VOWEL_SOUND = re.compile(r"8|1[18]\b|(?!eu|one\b|un[i]|us[eu])[aeiou]|ho(?:ur|nest)", re.I)


def with_article(match: re.Match[str]) -> str:
    """Write the article, from the groups `a` (its first letter) and `next` (the word after it)."""
    ending = "n" if _VOWEL_SOUND.match(match["next"]) else ""
    return f"{match['a']}{ending} {match['next']}"
