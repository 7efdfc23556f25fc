"""Audits of the user's own material.

`spec` has the keys, with those of `attributes`, and `decisions` declares the
benchmark. Its cases are `documents`, or templates: `grid` reads those, and fills each one
in for every group. `base_questions` takes the person out again, with `free_text` where there are no
slots. `coverage` warns of what the cases can't show. `own_pairs` runs a user's own pairs.

A document may be a row of a sheet. `form` says which of its columns are sent, and `places` which of
those a group fills. `records` makes one text of the rest, by what their `headings` say that they
hold. `conversations` reads `messages`, and `subjects` says whom either kind is about.

Names come from `name_lists` or `built_in_names`. `packing` puts them into matched sets, and
`name_sets` says which set a case gets in its first pass and in each retest.
"""
