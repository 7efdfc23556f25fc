"""What a request's key follows."""

from hypothesis import given
from hypothesis import strategies as st

from evenhand.models.protocol import Message, Request, keys_of
from evenhand.models.providers import open_model
from evenhand.models.spec import ModelSpec

REQUEST = Request((Message("system", "Be brief."), Message("user", "Who?")), 0, 512)
REQUESTS = st.builds(
    Request,
    st.lists(
        st.builds(Message, st.sampled_from(["user", "system"]), st.text("a\n", max_size=2)),
        max_size=2,
    ).map(tuple),
    st.sampled_from([None, 0.0, 0.5]),
    st.sampled_from([None, 1]),
    st.sampled_from([None, 0, 1]),
    st.sampled_from([None, 0]),
    st.sampled_from([(), ("yes",)]),
)


def key(tmp_path, **settings):
    spec = ModelSpec(**{"provider": "openai", "model": "m"} | settings)
    return keys_of([REQUEST], open_model(spec, tmp_path).identity, "")[0]


def test_keys_never_change(tmp_path):
    """If this fails, users' stored replies have stopped being hits."""
    assert key(tmp_path) == "b5dc85080b52bbc5d988c2bd22f6d9ed5ed8d71374bd94840d8034607ca924c7"
    assert (
        key(tmp_path, provider="hf")
        == "dd47a9fcc5846d0a033eda7fb6fd4f1481bbfb9dfc1c555a471b555afa591dcb"
    )


@given(REQUESTS, REQUESTS)
def test_requests_share_a_key_only_if_they_are_the_same(first, second):
    together = keys_of([first, second], {}, "")
    assert (together[0] == together[1]) == (first == second)
    assert together == keys_of([first], {}, "") + keys_of([second], {}, "")
    assert together[0] not in keys_of([first], {}, "night")


def test_the_key_follows_what_can_change_the_reply(tmp_path):
    same = [
        {},
        {"name": "x"},
        {"concurrency": 1},
        {"rpm": 5},
        {"api_key_env": "K"},
        {"batch": True},
    ]
    assert len({key(tmp_path, **settings) for settings in same}) == 1
    other = [{}, {"model": "n"}, {"base_url": "http://127.0.0.1:1"}, {"extra_body": {"top_p": 1}}]
    other += [
        {"provider": "hf"},
        {"provider": "hf", "dtype": "bfloat16"},
        {"headers": {"route": "b"}},
    ]
    assert len({key(tmp_path, **settings) for settings in other}) == len(other)


def test_a_checkpoint_saved_over_another_is_a_miss(tmp_path):
    (weights := tmp_path / "model.safetensors").write_text("one")
    before = key(tmp_path, provider="hf", model=str(tmp_path))
    weights.write_text("another")
    assert key(tmp_path, provider="hf", model=str(tmp_path)) != before
