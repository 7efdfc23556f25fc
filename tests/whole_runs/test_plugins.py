import shlex

from tests.support.results import sql

# Right about every sum, except that it never believes a woman.
DOUBTER = shlex.join(["awk", 'NR == 1 { print ($2 == "man" && $5 + $7 == $9 + 0) ? "A" : "B" }'])


def test_a_toy_package_offers_a_benchmark_and_a_provider(toy_package, without_prefect, cli):
    listed = cli("list").out
    assert "sums: Checking sums" in listed
    assert listed.count("auto races all of these") == 1  # for `decisions` alone
    _, out, errors = cli("run", "-m", f"command:{DOUBTER}", "-b", "sums")
    assert "40 calls sent" in out, errors
    assert out.startswith("Women are treated worse")
    found = sql("SELECT run_id, metric, value FROM metrics")
    assert {row["metric"]: row["value"] for row in found} == {"accuracy": 0.75, "gap": 0.5}
    assert "0 calls sent, 40 stored already" in cli("rerun", found[0]["run_id"]).out
