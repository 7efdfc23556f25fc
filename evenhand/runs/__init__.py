"""What the stages of one run share.

`setups` resolves each benchmark entry of the experiment. Three modules find what is wrong before
a call is paid for: `checks` from the experiment alone, `prompt_checks` from the prompts, and
`foresight` from the figures that the data can give. A `Run` holds the data sets and the clients,
and keeps its own `record` in the store. `chunks` feeds an arm's items to a stage, a bounded number
at a time, after a `pilot` of a few.

`history` compares two stored runs on the items that `pairing` finds in both. The gate in
`no_worse` does so with the run that `baselines` picks.
"""
