"""A run's life.

Its `plan` is frozen before any data is read. Its `progress` says how far each arm has got, and
`waves` moves that on after each look. The `context` holds both, with the store and the clients, and
is what every stage is given. The `record` is what the store keeps about the run itself.

`evidence` reads its answers for the judge. `builds` says when stored replies may be used again,
`overlap` has runs that would buy the same calls take turns, and `history` reads past runs.
"""
