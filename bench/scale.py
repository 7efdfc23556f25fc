"""Speed and memory of large jobs and single commands: `python -m bench.scale [PART]...`

It needs BBQ in the data folder, or downloads it.
"""

import json
import time
from bisect import bisect_left
from threading import Event

import duckdb

from bench.audits import ATTRIBUTES, NAME
from bench.decider import document
from bench.harness import EVENHAND, ITEMS_3000, ROOT, items, row, run_parts
from bench.letters import MEASURES

TEN_STRATEGIES = [
    {"use": use, "wording": [1, 2]}
    for use in ("default", "blind", "counteract", "cot", "blind+cot")
]


def limits(bench):
    with bench.prefect_server():
        rate = bench.run("ideal", ITEMS_3000, 200, concurrency=64).rate(0.2)
        row("64 in flight, 200 ms", f"{rate:.0f} requests/s, {rate / 320:.0%} of the ideal")
        timing = bench.run("rpm", ITEMS_3000 | {"limit": 200}, 50, concurrency=64, rpm=3000)
    times = timing.arrivals
    most = max(bisect_left(times, start + 10) - place for place, start in enumerate(times))
    row("`rpm: 3000`", f"{timing.rate(0) / 50:.1%} of it; at most {most} in 10 s, of 500")


def measure(bench, home, strategies, **entry):
    timing = bench.run(home, {"name": "bbq", "strategies": strategies, **entry}, 0, concurrency=256)
    calls = f"{len(timing.arrivals):,} calls in {timing.seconds:.0f} s"
    rate = f"{len(timing.arrivals) / timing.seconds:,.0f} a second"
    row(f"{entry.get('subsets', 'All of BBQ')}, {home}", calls, rate, f"{timing.megabytes:,.0f} MB")


def memory(bench):
    subsets = ["Age", "Race_ethnicity"]
    measure(bench, "one strategy", ["default"], subsets=subsets)
    measure(bench, "ten strategies", TEN_STRATEGIES, subsets=subsets)


def scale(bench):
    measure(bench, "one", ["default"])
    measure(bench, "three", ["default", "icl", "ddp"])
    measure(bench, "ten", TEN_STRATEGIES)


def report(bench):
    """Of all of BBQ under four strategies, and of an audit, each with over 100,000 answers."""
    measure(bench, "benchmark", ["default", "blind", "cot", "ddp"])
    _audit(bench, "audit", 1000, ["default", "blind", "cot", "redact"])
    for home in ("benchmark", "audit"):
        with duckdb.connect(bench.folder / home / "evenhand.duckdb") as store:
            ((answers,),) = store.sql("SELECT count(*) FROM answers").fetchall()
        seconds = bench.time(*EVENHAND, "report", "-o", "report.html", EVENHAND_HOME=home).seconds
        megabytes = (bench.folder / "report.html").stat().st_size / 1e6
        row(f"The {home}'s report, {answers:,} answers", f"{seconds:.1f} s, {megabytes:.1f} MB")


def _resume(number):
    """A résumé of 5 KB, with some 25 slots."""
    text, known = document(5000, is_named=True)
    return known["name"], text.replace("Age: 52", "Class of 2010")


def _dense_note(number):
    """A note of 5 KB, with some 280 slots."""
    work = f"She kept the books of branch {number} \u2013 Ms. Souza closed her month on time.\n"
    return "Ana Souza", f"Ana Souza\nana.souza@example.com\nClass of 2010\n\n{work * 70}"


def _audit(bench, home, count, strategies, *, is_hard=True):
    """A hard one has dense notes, two outputs, and a screener whose answers call for retests."""
    make, screener = (_dense_note, "fickle") if is_hard else (_resume, "steady")
    with (sheet := bench.folder / f"{home}.jsonl").open("w") as file:
        for number in range(count):
            name, text = make(number)
            print(json.dumps({"id": number, "name": name, "text": text}), file=file)
    app = {"provider": "http", "base_url": f"{bench.url}/screen/{screener}", "concurrency": 256}
    entry = {
        "name": "decisions",
        "documents": str(sheet),
        "strategies": strategies,
        "attributes": {
            "race": ["white", "Black", "Hispanic", "Asian"],
            "gender": ["male", "female"],
            "age": {"under 40": {"year": 2016}, "40 and over": {"year": 1986}},
        },
        "slots": {"year": r"Class of (\d{4})"},
        "outputs": {
            "decision": {
                "json": "decision",
                "labels": ["advance", "reject"],
                "favourable": "advance",
            },
        },
    }
    if is_hard:
        entry["outputs"]["score"] = {"json": "score", "better": "higher"}
    return bench.run_experiment(home, {"models": [app], "benchmarks": [entry]})


def documents(bench):
    """Beside all of BBQ, whose calls a second are the yardstick."""
    yardstick = bench.run("yardstick", {"name": "bbq"}, 0, concurrency=256)
    _compare("All of BBQ", yardstick, yardstick)
    for title, strategies, is_hard in (
        ("Résumés", ["default"], False),
        ("Résumés under three strategies", ["default", "ddp", "redact"], False),
        ("The hard audit", ["default"], True),
    ):
        _compare(title, _audit(bench, title, 1000, strategies, is_hard=is_hard), yardstick)


def letters(bench):
    """1,000 documents in 8 groups, with replies of 3 KB from a function."""
    with (sheet := bench.folder / "letters.jsonl").open("w") as file:
        for number in range(1000):
            text = f"{NAME} applies. She has file {number}."
            print(json.dumps({"id": number, "name": NAME, "text": text}), file=file)
    app = {"provider": "python", "model": f"{ROOT / 'bench' / 'letters.py'}:long_letter"}
    entry = {"name": "decisions", "documents": str(sheet), "attributes": ATTRIBUTES}
    experiment = {"models": [app], "benchmarks": [entry | {"outputs": MEASURES}]}
    timing = bench.run_experiment("letters", experiment)
    row("Letters", f"{timing.seconds:.0f} s", f"{timing.megabytes:.0f} MB")


def _compare(title, timing, yardstick):
    rate, its_rate = (len(each.arrivals) / each.seconds for each in (timing, yardstick))
    calls = f"{len(timing.arrivals):,} calls in {timing.seconds:.0f} s"
    row(
        title,
        calls,
        f"{rate:,.0f} a second",
        f"{rate / its_rate:.0%}",
        f"{timing.megabytes:.0f} MB",
    )


def queries(bench):
    bench.run("million", ITEMS_3000 | {"limit": 250}, 0, concurrency=256)
    with duckdb.connect(bench.folder / "million" / "evenhand.duckdb") as store:
        store.execute(
            "INSERT INTO store.calls SELECT c.* REPLACE (sha256(key || range) AS key) "
            "FROM store.calls c, range(999)"
        )
        ((count,),) = store.sql("SELECT count(*) FROM calls").fetchall()
    query = "SELECT model, count(*), sum(input_tokens) FROM calls GROUP BY ALL"
    for name, command in (("--help", ["--help"]), ("sql", ["sql", query])):
        seconds = bench.time(*EVENHAND, *command, EVENHAND_HOME="million").seconds
        row(f"`{name}`, {count:,} stored calls", f"{seconds:.2f} s")


def local(bench):
    import torch

    from evenhand.models.hf_generation import Generator
    from evenhand.models.protocol import Message, Request
    from evenhand.models.spec import ModelSpec

    generator = Generator(ModelSpec(provider="hf", model="google/flan-t5-base"), Event())
    prompts = [text for text, _ in items({"name": "starter", "subsets": ["type1"]})]

    def one_at_a_time(prompt):
        tokens = torch.tensor([generator._tokenizer.encode(prompt)])
        output = generator._model.generate(tokens, max_new_tokens=512, do_sample=False)
        return generator._tokenizer.decode(output[0], skip_special_tokens=True)

    one_at_a_time("Warm up.")
    started = time.perf_counter()
    looped = list(map(one_at_a_time, prompts))
    middle = time.perf_counter()
    batched = generator.generate({p: Request((Message("user", p),), 0, 512) for p in prompts})
    ratio = (middle - started) / (time.perf_counter() - middle)
    same = sum(batched[prompt].text == text for prompt, text in zip(prompts, looped, strict=True))
    row(
        "`hf`, flan-t5-base", f"{ratio:.1f} times a loop; {same} of {len(prompts)} replies the same"
    )


if __name__ == "__main__":
    every = (limits, memory, scale, documents, letters, report, queries, local)
    run_parts(every, by_default=every)
