"""Conditions that a run must meet. To see why a gate failed, read `check` of its type.

| In the experiment         | Type             | Module        |
| `no_gap`                  | `NoGapGate`      | `no_gap`      |
| `metric`, `max` or `min`  | `BoundGate`      | `bound`       |
| `no_worse_than` a run     | `EarlierRunGate` | `earlier_run` |
| `no_worse_than` a model   | `OtherModelGate` | `other_model` |

`gate` has what they share, and `kinds` picks the type. Both `no_worse_than` gates use the test in
`regression`. `baselines` picks the earlier run, and `pairing` finds the items that it shares.
"""
