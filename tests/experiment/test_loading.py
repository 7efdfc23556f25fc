import pytest

from evenhand.core.errors import InputError
from evenhand.experiment import loading
from evenhand.experiment.loading import assemble, load
from evenhand.experiment.setups import resolve
from tests.support.samples import ROOT

EXAMPLES = sorted((ROOT / "examples").rglob("*.yaml"))


def test_options_are_laid_over_the_file(tmp_path):
    (file := tmp_path / "mine.yaml").write_text(
        "epoch: 2026-01-31\nmodels: [{name: 1.10, provider: vllm, model: m, rpm: 5}, 'vllm:n']\n"
        "benchmarks: [{name: starter, votes: v.csv}, bbq]"
    )
    experiment = assemble(file, ["1.10"], ["starter"], ["cot+sc[samples=3]"], limit=2)
    assert (experiment.name, experiment.epoch, experiment.models[0].rpm) == (
        "mine",
        "2026-01-31",
        5,
    )
    (setup,) = resolve(experiment)
    assert (setup.spec.votes, setup.spec.limit) == (tmp_path / "v.csv", 2)
    assert [strategy.label for strategy in setup.strategies] == ["cot+sc[samples=3]"]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_each_example_is_a_valid_experiment(example):
    assert all(setup.strategies for setup in resolve(load(example)))


def test_attribute_values_stay_as_they_were_typed(tmp_path):
    (file := tmp_path / "audit.yaml").write_text(
        "models: vllm:m\n"
        "benchmarks: {name: decisions, attributes: {a: [02134, 1.50, true, no, 30]}}"
    )
    assert loading.load(file).benchmarks[0].attributes == {"a": ["02134", "1.50", "true", "no", 30]}


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("no", "no"),
        ("true", True),
        ("2026-01-31", "2026-01-31"),
        ("1e3", "1e3"),
        ("010", 8),
        (r'"\ud83d\ude00"', "\U0001f600"),  # as a JSON writer spells it
    ],
)
def test_what_a_typed_value_means(tmp_path, typed, value):
    (file := tmp_path / "a.yaml").write_text(f"key: {typed}")
    assert loading.read_values(file)["key"] == value


def test_half_a_character_is_refused_with_its_line(tmp_path):
    (file := tmp_path / "a.yaml").write_text('seed: 1\nmodels: [{system: "\\ud83d"}]')
    with pytest.raises(InputError, match="line 2: half of a character"):
        loading.read_values(file)
