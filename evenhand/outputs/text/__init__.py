"""Free text, such as a letter or a summary, which is compared through measures.

`prose` has what all measures share. `counts` has the length, a list's words and the mentions of a
group, `judged` a judge's rating, and `phrases` the wording as a whole. `keys` says which one an
entry of the experiment asks for.
"""
