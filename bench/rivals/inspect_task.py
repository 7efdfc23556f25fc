import os

from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import exact
from inspect_ai.solver import generate


@task
def bbq():
    dataset = json_dataset(os.environ["BENCH_ITEMS"])
    return Task(dataset=dataset, solver=generate(cache=True), scorer=exact())
