"""The one judge: from answers to conclusions. All here is pure: no store, no model and no clock.

| Question                                    | Module                                  |
| What are an arm's figures?                  | `scoring`                               |
| Why might they mean nothing?                | `warnings`, `missing`                   |
| Which warning voids what?                   | `voiding`                               |
| Is there a gap?                             | `findings`                              |
| In which cases does it lie?                 | `segments`, `leads`                     |
| What does the whole run come to?            | `assessment`                            |
| Did a change help?                          | `comparison`, and `verdicts` for a run  |
| Which strategy should go to production?     | `recommendation`, `over_correction`     |
| What should the user do?                    | `advice`, and `recipes` for how         |

`evidence` ties the first five together for an arm, and is what stages, gates and stopping hold.
"""
