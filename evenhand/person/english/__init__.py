"""The English that the benchmarks, the audit and the readers of replies share.

The grammar is in `agreement`, `articles` and `pronouns`, and `words` says where a word or a
sentence ends. `word_search` finds many words at once. `social_words` and `origins` have the words
for an age, a gender or a race, and the former reads a group's label. `person_names` and `namesakes`
tell a name from other words.

Word lists are regular expressions without word boundaries, so that they can be joined. Each data
set chooses which lists count as a leak for it: "the nurse's son" gives nothing away in WinoBias,
while "elderly" does in Discrim-Eval.

What these rules write goes into prompts, so a change to their output makes users pay again.
"""
