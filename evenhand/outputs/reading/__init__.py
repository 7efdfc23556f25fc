"""Reading a reply. Nothing here guesses: a follow-up is cheap, and a misread is not.

From the surest to the least sure, a choice is read where the reply is just that (`plain`), where
it states it in a known form and doesn't take it back (`statements`), and where a sentence asserts
it (`prose`). Each goes by a list of what is accepted, so an unforeseen wording gives None. `cues`
has the words that put an answer in doubt, `refusals` knows a model that declines, and
`first_token` reads P(yes).

The user's own outputs get no follow-up. `fields` finds the part of a reply that holds one, and
`labels`, `numbers` and `winners` read it.
"""
