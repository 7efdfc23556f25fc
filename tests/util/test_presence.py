from evenhand.util.presence import Presence


def test_an_owner_is_there_from_its_note_until_it_leaves(tmp_path):
    watched = Presence(tmp_path, "run")
    with Presence(tmp_path, "run") as owner:
        assert not watched.is_there
        owner.write(["claim"])
        assert watched.is_there
    assert not watched.is_there
    assert [(note.name, note.read()) for note in Presence.all_in(tmp_path)] == [("run", ["claim"])]

    watched.remove()
    assert list(tmp_path.iterdir()) == []
