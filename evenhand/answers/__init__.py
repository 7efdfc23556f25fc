"""From items to answers.

A kind of answer (`protocol.AnswerKind`) owns all that depends on it: what is asked for, with which
settings, how a reply is read, what is asked next, how samples combine, and its warnings. Kinds
are pure and make no call. We have `choice`, `probability`, the user's own `outputs` and a
line-up's `winner`. All find what a reply says through `reading`.

`chunk.answer_chunk` answers some items for one arm, and `run`, `plan` and `decide` all use it. It
gets the model's answers to the base questions (`base`), composes the prompts, and has `trials`
hold the conversations, a turn at a time for the whole chunk.
"""
