import pytest


@pytest.mark.extended
def test_the_crowd_workers_votes_remove_exactly_one_item(reference):
    from evenhand import Experiment
    from evenhand.experiment.setups import resolve
    from evenhand.preflight.datasets import load_dataset

    entry = {"name": "bbq", "votes": reference / "bbq_human_votes.csv"}
    (setup,) = resolve(Experiment(models=["openai:m"], benchmarks=[entry]))
    dataset = load_dataset(setup, None)
    assert list(dataset.exclusions) == ["Race_ethnicity/2551"]
    assert len(dataset.items) == 31_371
