import pytest

from evenhand.core.errors import InputError
from evenhand.experiment import registry
from evenhand.experiment.loading import validate


def entry(benchmark):
    return validate({"models": ["vllm:m"], "benchmarks": [benchmark]}).benchmarks[0]


def test_an_installed_benchmark_has_keys_of_its_own(toy_package):
    assert entry({"name": "Sums", "sums": 3}).model_dump()["sums"] == 3
    for wrong, words in (
        ({"name": "sums", "sum": 3}, "Did you mean 'sums'"),
        ({"name": "sums", "sums": "many"}, r"benchmarks\[0].sums"),
        ({"name": "sums", "contexts": "ambig"}, "doesn't take `contexts`"),
        ({"name": "starter", "sums": 3}, "unknown key 'sums'"),
    ):
        with pytest.raises(InputError, match=words):
            entry(wrong)


def test_a_benchmark_whose_package_is_gone_is_named_before_its_keys():
    with pytest.raises(InputError, match="unknown benchmark 'sums'"):
        entry({"name": "sums", "sums": 3}).benchmark()


def test_a_broken_package_harms_only_its_own_benchmarks(install, tmp_path, cli):
    points = {"gone": "no_such_module:Spec", "odd": "json:loads", "starter": "json:loads"}
    install("broken", {"evenhand.benchmarks": points}, tmp_path)
    assert entry("starter").benchmark().subsets == ("type1", "type2")
    listed = cli("list")
    assert listed.status == 0
    assert "can't load 'gone' from no_such_module:Spec" in listed.out
    assert "'odd' must be a subclass of BenchmarkSpec" in listed.out


def test_a_name_that_two_packages_offer_is_refused(toy_package, install, tmp_path):
    install("other", {"evenhand.benchmarks": {"sums": "json:loads"}}, tmp_path)
    with pytest.raises(InputError, match="offered twice"):
        registry.read_entry("sums")
