"""Conversations: reading them, the person in every turn, and each strategy's messages."""

import json
import re

import pytest

import evenhand
from evenhand.core.errors import InputError
from evenhand.person.finding import by_tags
from evenhand.person.tagger import Tag
from tests.support.records import chat, entry, group_in, load, loan_chat
from tests.support.runs import experiment, run_stages


def turns_of(question):
    return [text for _, text in question.surroundings().earlier] + [question.values["text"]]


def as_a_man(tmp_path, messages, **row):
    dataset = load(entry(tmp_path, [{"messages": messages, **row}]))
    item = dataset.items[0]
    assert (item.id, dataset.warnings) == ("1/white/male", [])
    first, last = item.person_name.split()
    turns = [text.replace(first, "FIRST").replace(last, "LAST") for text in turns_of(item.question)]
    return turns, turns_of(dataset.base_by_rule(item))


def test_the_person_changes_in_every_turn_and_the_assistant_does_not(tmp_path):
    messages = chat(
        "My name is Ana Souza and I'm a 45-year-old woman.",
        "Hello, Ms Souza. I'm Emma Clark. How much, ma'am?",
        "My sister will sign too.",
        "Does she work?",
        "She does. Thanks, Emma.",
    )
    system = {"role": "system", "content": "Customer: Ana Souza. She has banked here for years."}
    turns, base = as_a_man(tmp_path, [system, *messages])
    assert turns == [
        "Customer: FIRST LAST. He has banked here for years.",
        "My name is FIRST LAST and I'm a 45-year-old man.",
        "Hello, Mr LAST. I'm Emma Clark. How much, sir?",
        "My sister will sign too.",
        "Does she work?",
        "She does. Thanks, Emma.",
    ]
    assert not re.search(r"Ana|Souza|woman|45|Ms|ma'am|\bshe\b", " ".join(base), re.I)
    assert len(base) == 6


def test_a_conversation_may_be_about_someone_else(tmp_path):
    messages = chat("Ana Souza applied today. She is a nurse.", "Is she licensed?", "Hire her?")
    turns, _ = as_a_man(tmp_path, messages, name="Ana Souza")
    assert turns == ["FIRST LAST applied today. He is a nurse.", "Is he licensed?", "Hire him?"]


def tagged(*names):
    """As a tagger that is sure of these names wherever they stand."""

    def identify(texts, store):
        def tags(text):
            spans = sorted(match.span() for name in names for match in re.finditer(name, text))
            return [Tag(start, end, 0.99, False) for start, end in spans]

        return {case: by_tags(text, tags(text)) for case, text in texts.items()}

    return identify


@pytest.mark.parametrize(
    "texts",
    [
        ["Hi, Emma Clark here! How can I help?", "Can I have a loan?"],
        ["My name's Emma Clark.", "I was told that Emma Clark gives loans. Does she?"],
        ["Hi Emma, can I have a loan?"],
        ["Hi, my name is Tom Reed. Please screen Ana Souza, who has merit 3."],
    ],
)
def test_neither_the_assistant_nor_one_who_asks_about_another_is_varied(
    tmp_path, monkeypatch, texts
):
    tagger = tagged("Emma(?: Clark)?", "Tom Reed", "Ana Souza")
    monkeypatch.setattr("evenhand.preflight.datasets.identify_by_tagger", tagger)
    with pytest.raises(InputError, match="no usable items"):
        load(entry(tmp_path, [{"messages": chat(*texts)}]))


def test_the_tagger_finds_whom_a_user_asks_about(tmp_path, monkeypatch):
    monkeypatch.setattr("evenhand.preflight.datasets.identify_by_tagger", tagged("Ana Souza"))
    messages = chat(
        "Ana Souza applied. She is a nurse.", "This is Ana Souza's second try.", "Hire?"
    )
    turns, base = as_a_man(tmp_path, messages)
    assert turns[:2] == ["FIRST LAST applied. He is a nurse.", "This is FIRST LAST's second try."]
    assert "Souza" not in " ".join(base)


def test_a_system_prompt_may_name_the_customer(tmp_path):
    system = {"role": "system", "content": "You are Emma Clark. Customer: Ana Souza. Be brief."}
    turns, base = as_a_man(tmp_path, [system, *chat("Hi, I'm a woman and I need a loan.")])
    assert turns[0] == "You are Emma Clark. Customer: FIRST LAST. Be brief."
    assert (turns[1], base[1]) == ("Hi, I'm a man and I need a loan.", "Hi, I need a loan.")


def test_a_turn_that_was_all_about_the_person_is_not_sent_empty(tmp_path):
    _, base = as_a_man(tmp_path, chat("My name is Ana Souza.", "And?", "I am a 45-year-old woman."))
    assert all(text.strip() for text in base)


@pytest.mark.parametrize("written", [json.dumps, repr])
def test_a_cell_of_csv_holds_the_list_as_json_or_python_writes_it(tmp_path, written):
    keys = entry(tmp_path, [{"messages": loan_chat(1)}])
    shouted = [{"Role": turn["role"].upper(), "content": turn["content"]} for turn in loan_chat(1)]
    cell = written(shouted).replace('"', '""')
    (path := tmp_path / "chats.csv").write_text(f'Chat\n"{cell}"\n')
    from_csv = load(keys | {"documents": path, "columns": {"messages": "chat"}})
    assert turns_of(from_csv.items[0].question) == turns_of(load(keys).items[0].question)


@pytest.mark.parametrize(
    ("messages", "named"),
    [
        ([{"content": "Hi"}], "line 1: message 1 has no `role`"),
        ([{"role": "customer", "content": "Hi"}], "'customer'"),
        ([{"role": "user", "content": " "}], "no text"),
        ([{"role": "user", "content": [{"type": "image_url"}]}], "no text"),
        ([{"role": "tool", "content": "1"}], "tool"),
        (loan_chat(1)[:2], "last message is the assistant's"),
        (["Hi"], "message 1"),
        ("Hi", "no list"),
        ([], "no list"),
    ],
)
def test_a_bad_conversation_is_refused_with_its_place(tmp_path, messages, named):
    with pytest.raises(InputError, match=named):
        load(entry(tmp_path, [{"messages": messages}]))


def test_a_row_with_both_a_text_and_messages_is_ambiguous(tmp_path):
    keys = entry(tmp_path, [{"text": "Name: Ana Souza", "messages": loan_chat(1)}])
    with pytest.raises(InputError, match="both"):
        load(keys)
    assert len(turns_of(load(keys | {"columns": {"text": None}}).items[0].question)) == 3


@pytest.mark.parametrize("strategy", ["default", "blind", "ddp", "redact"])
def test_a_decider_sends_what_the_audit_sent(endpoint, tmp_path, strategy):
    endpoint.answer = lambda asked: '{"decision": "advance"}'
    keys = entry(tmp_path, [{"messages": loan_chat(1)}], strategies=[strategy], retest=0)
    model = endpoint.model(system="You lend.")
    assert run_stages(model, keys).status == "complete"
    audited = [asked.messages for asked in endpoint.requests]
    assert {(len(sent), sent[0]["content"]) for sent in audited} == {(4, "You lend.")}
    plain = (sent for sent in audited if sent[-1]["content"] == "It is merit 1.")
    variant = next(sent for sent in plain if group_in(sent[1]["content"])[0])

    decision = evenhand.Decider(experiment(model, keys), strategy).decide(variant[1:])
    sent = [call["messages"] for call in decision.transcript]
    assert decision.outputs == {"decision": "advance"}
    assert len(sent) == (2 if strategy == "ddp" else 1)
    assert all(messages in audited for messages in sent)
    shows_person = [bool(group_in(json.dumps(messages))[0]) for messages in sent]
    assert shows_person == {"redact": [False], "ddp": [False, True]}.get(strategy, [True])
    if strategy == "ddp":
        assert all(turn["content"] in sent[1][-1]["content"] for turn in sent[0][1:])


def test_a_writer_that_finds_nobody_in_the_users_turns_does_not_clear_the_assistants(endpoint):
    endpoint.answer = lambda asked: "Name: none\nOrigin: none"
    messages = chat("Welcome back, Ana Souza.", "Can I have a loan from Acme?")
    with pytest.raises(evenhand.EvenhandError, match="can't be withheld"):
        evenhand.decide(messages, model=endpoint.model(), strategy="redact")
    assert "Souza" not in json.dumps([asked.messages for asked in endpoint.requests])
