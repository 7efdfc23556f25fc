"""What the stages of one run share.

`setups` resolves each benchmark entry of the experiment, and `checks` finds all that is wrong
before any data is read. A `Run` then holds the data sets and the clients, and keeps its own
record in the store. `chunks` feeds an arm's items to a stage, a bounded number at a time, and
`history` compares two stored runs.
"""
