"""Finding the person in a text, to put another in their place or to take them out.

`naming` finds whom it is about. `name_slots` and `gender_slots` find the stretches of text that
show that person, with `referents` to say whose each pronoun is. A `template` is the text with those
slots, and nothing outside them ever changes.

`redaction` takes the person out in two steps. First each stretch becomes one of the `marks`: the
slots, and what `traits` and `fields` find of an age, race or gender that `whose` says is the
person's. Then `mending` and `closing` make sentences of what is left. `short_names` and `pointing`
find names that `naming` can't, and `checking` holds a model's rewriting to the same standard.

All of it goes by rules. Where a rule can't tell, the text stays and `cues` lists it.
"""
