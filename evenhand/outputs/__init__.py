"""The kinds of output that are read from a reply.

`choice`, `probability`, `label`, `number` and `winner` each have one kind's reader, scorer,
warnings and words. All but `choice`, which each benchmark scores in its own way, are a
`base.Output`: that is all that an audit or a report knows of them. `text` has the measures of
free text, and `means` what they share with `number`.

`fields` has what the user's own outputs share, and `spec` picks a kind by its key in the
experiment. `scoring` has the figures that several kinds give, and `reading` finds what a reply
says.

To add a kind, write its module with a subclass of `FieldOutput` and one of `FieldKeys`, and name
both in `spec`.
"""
