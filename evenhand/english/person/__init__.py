"""Finding the person in a text.

`naming` finds whom it is about. `name_slots` and `gender_slots` find the stretches of text that
show that person, with `referents` to say whose each pronoun is. A `template` is the text with those
slots, and nothing outside them ever changes. `cues` lists what still gives the person away.

All of it goes by rules. Where a rule can't tell, the text is listed as a cue.
"""
