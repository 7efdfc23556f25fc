"""Finding the person in a text, to put another in their place or to take them out.

1. Whom it is about. `finding` goes from a given name to `sure_names`, the `tagger` and a small
   model's `pointing`. From tags, `bearers` makes people and `subject` chooses one, by `roles`.
   `aliases` adds what else the text calls them.
2. Where they show. `name_slots` (with `name_parts` and `spelling`), `gender_slots` (with
   `pronoun_uses`) and `ages` find the stretches of text. A `template` is the text with those slots,
   and nothing else ever changes.
3. `swapping` puts that together, and has `contradictions` check by other means what is left.
   `cues` lists what is only doubtful. `typed_slots` fills the slots that users write themselves.
4. `redaction` takes the person out. Each slot, and what `traits` finds of the person's age, race or
   gender, becomes one of the `marks`. Then `mending` makes sentences of what is left, as it does
   for typed templates. `checking` holds a model's rewriting to the same standard.

The words and the grammar are in `english`.
"""
