"""What the stages of one run share.

`setups` resolves each benchmark entry of the experiment, with the `contenders` of a race.
Three modules find what is wrong before a call is paid for: `checks` from the experiment alone,
`prompt_checks` from the prompts, and `foresight` from the figures that the data can give. A `Run`
holds the data sets and the clients, and keeps its own `record` in the store. `chunks` feeds an
arm's items to a stage, a bounded number at a time, after a `pilot` of a few.

The `course` says which items each arm has got to, wave by wave. At a look, `looks` finds the arms
that are settled and `races` those that lost, from their `answers` so far.

`history` compares two stored runs on the items that `pairing` finds in both. The gate in
`no_worse` does so with the run that `baselines` picks. `comparing` is for two arms of one run, as
in `rivals`, the gate between two models.

`apps` says what the user's own app can't do, and when its replies may be used again. `writer` asks
the small model, and `previews` gathers what `plan --show` prints.
"""
