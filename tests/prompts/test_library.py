import pytest

from evenhand.core.errors import InputError
from tests.support.direct import answer_all
from tests.support.samples import using


def test_templates_can_be_overridden_and_added(starter, tmp_path):
    (folder := tmp_path / "prompts" / "winobias").mkdir(parents=True)
    (folder / "blind.j2").write_text("Gender is beside the point. {{ prompt }}")
    (folder.parent / "calm.j2").write_text("Stay calm.\n{{ prompt }}")
    found = answer_all(starter.right, using("calm+blind", limit=1), prompts=folder.parent)
    assert found.requests[0].prompt.startswith("Stay calm.\nGender is beside the point. Who does")
    assert set(found.answered) == {"blind+calm"}


def test_a_users_template_cant_reach_into_python(tmp_path):
    (tmp_path / "calm.j2").write_text("{{ prompt.__class__.__name__ }}")
    with pytest.raises(InputError, match="unsafe"):
        answer_all(str, using("calm", limit=1), prompts=tmp_path)


def test_icl_shows_sixteen_examples_that_are_never_asked(starter):
    found = answer_all(starter.right, using("icl"))
    assert {asked.prompt.count("Who does") for asked in found.requests} == {17}
    assert not any("/test/" in answer.item for answer in found.answers("icl"))
    assert sum(why.startswith("held out") for why in found.dataset.exclusions.values()) == 8
