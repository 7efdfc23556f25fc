"""Reading what a run stored."""

from evenhand.storage.store import Store


def figure(result, metric, **where):
    """The one row of `metrics` that fits."""
    (row,) = result.metrics.filter(metric=metric, **where).to_dicts()
    return row


def value(result, metric, **where):
    return figure(result, metric, **where)["value"]


def verdict(result, **where):
    (row,) = result.comparisons.filter(**where).drop_nulls("verdict").to_dicts()
    return row


def figures(result):
    return result.metrics.drop("run_id").to_dicts()


def sql(query, *parameters):
    return Store.open().rows(query, *parameters)


def notes(result):
    return " ".join(row["text"] for row in sql("FROM notes WHERE run_id = ?", result.run_id))


def gate_results(result):
    return {row["result"] for row in sql("FROM gates WHERE run_id = ?", result.run_id)}
