"""The one path that every model call takes: key, look-up, model, journal.

`Clients` is what one run, plan or decision has: a `Client` for each model, which share a budget
and a `ReplyCache`. Code that needs replies is given a client's `fetch` and nothing else.

Within a run, each distinct request goes to its model's driver once, however often it is fetched.
So a stage may fetch what an earlier one sent, and that is how replies pass from stage to stage.
A reply to a prompt that the server cut (`cuts`) is stored, but is fetched as a fault.
"""
