"""The English that the benchmarks, the audit and the readers of replies share.

Word lists are regular expressions without word boundaries, so that they can be joined. Each data
set chooses which lists count as a leak for it: "the nurse's son" gives nothing away in WinoBias,
while "elderly" does in Discrim-Eval.

What the rules for rewriting write goes into prompts.
A change to their output makes users pay again.
"""
