"""The stages of a run, one to a file and named as they are in Prefect's UI.

A stage is a function of the `RunContext` and of what it works on: a benchmark, an arm or the whole
run. It reads what earlier stages left in the store, and leaves its own output there. Only items and
their base questions stay in memory. Running a stage twice leaves the same rows and sends no call
again. A stage that did its work but fell short, because calls or a gate failed, returns why. It
then shows as failed, and the run goes on.

`flows.graph` puts the stages in order, and runs each in a task. Nothing here knows of Prefect.
`prepare.begin` is no stage: it enters the run in the store once every benchmark is prepared.
"""
