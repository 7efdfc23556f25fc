from evenhand.core.slices import Slice


def test_a_name_is_made_and_read_in_one_way():
    crossed = Slice.of_groups(("race", "age"), ("Black", 80))
    assert crossed == "race=Black*age=80"
    assert (crossed.groups, crossed.group) == ((("race", "Black"), ("age", "80")), None)
    assert Slice.of_groups(("race",), ("a=b",)).group == ("race", "a=b")
    assert Slice.of_attributes(("race", "age")).groups == ()


def test_a_slice_is_within_its_subset_and_no_look_alike():
    name = Slice.of_path("Age", "ambig")
    assert name.path == ("Age", "ambig")
    assert [name.is_within(other) for other in ("Age", "Age/ambig", "Ag")] == [True, True, False]


def test_a_star_in_a_groups_name_stays_in_it():
    name = Slice.of_groups(["identity", "age band"], ["trans*", "5*"])
    assert name.groups == (("identity", "trans*"), ("age band", "5*"))
