"""Getting requests answered, by any provider.

Every provider is a `protocol.Model`, which tries each request once and gives a reply or a typed
`Fault`. `providers` picks it: `http` with a dialect (`openai`, `responses`, `decisions`,
`anthropic`), `batches`, `hf`, one from another package, or the user's own app as a `function` or a
`service`, which is given its `body`. An `endpoint` has the key, which a `key_command` may renew.
`faults` has the table that says what an HTTP failure means, and `adapting` changes a default of
ours that a model turns down.

One `driver` stands before all of them. It keeps to the `limits` and the `budget`, asks again after
a fault that may pass, and stops a model whose `Health` says that it can't work.

Nothing here stores a reply. `calls` does that.
"""
