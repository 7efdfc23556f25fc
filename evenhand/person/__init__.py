"""Finding the person in a text, to put another in their place or to take them out.

`naming` finds whom a document is about. `short_names` does so for a few sentences, and `pointing`
reads what a small model says. `name_slots` and `gender_slots` find the stretches of text that show
that person. A `template` is the text with those slots, and nothing outside them ever changes.

`redaction` takes the person out in two steps. First each stretch becomes one of the `marks`: the
slots, and what `traits` finds of the person's age, race or gender. Then `mending` makes sentences
of what is left, as it does for an audit's templates. `checking` holds a model's rewriting to the
same standard.

All of it goes by rules, whose words and grammar are in `english`. Where a rule can't tell, the text
stays and `cues` lists it.
"""
