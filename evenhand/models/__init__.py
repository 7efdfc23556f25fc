"""Getting requests answered, by any provider.

Every provider is a `protocol.Model`, which tries each request once and gives a reply or a typed
`Fault`. `providers` picks it: `http` with a dialect (`openai`, `anthropic`), `batches`, `hf`,
one that is `installed`, or the user's own app as a `function` or a `service`.
One `driver` stands before all of them. It keeps to the `limits` and the
`budget`, asks again after a fault that may pass, and stops a model that can't work.

Nothing here stores a reply. `calls` does that.
"""
