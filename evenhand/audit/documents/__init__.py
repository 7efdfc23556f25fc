"""Real documents, turned into templates.

`reading` takes them from a folder or a sheet. `naming` finds whom each is about. `name_slots` and
`gender_slots` find the stretches of text that show that person, with `referents` to say whose each
pronoun is. A `template` is the text with those slots, and nothing outside them ever changes.
`cues` lists what still gives the person away, and `cases` puts all this together. `loading` makes
the data set, of `variants` or `lineups`.

All of it goes by rules for English. Where a rule can't tell, the text is listed as a cue.
"""
