from hypothesis import given
from hypothesis import strategies as st

from evenhand.reports.passages import contrasted

TEXTS = st.lists(st.sampled_from(["she", "he", " ", ". ", "\n", "é", "x" * 400]), max_size=30)


def whole(passage):
    return "".join(piece.text for piece in passage)


def of_kind(passage, kind):
    return [piece.text for piece in passage if piece.kind == kind]


@given(TEXTS.map("".join), TEXTS.map("".join))
def test_nothing_is_lost_and_all_that_differs_is_marked(first, second):
    passages = contrasted(first, second)
    assert list(map(whole, passages)) == [first, second]
    same = [whole(piece for piece in one if piece.kind != "marked") for one in passages]
    assert same[0] == same[1]


def test_a_difference_in_the_middle_of_a_long_text_stays_in_view():
    for filler in ("Another line of work. " * 2000, "no full stop " * 3000):
        first, second = contrasted(f"{filler}She won {filler}", f"{filler}He won {filler}")
        assert (of_kind(first, "marked"), of_kind(second, "marked")) == (["She"], ["He"])
        assert len("".join(of_kind(first, "plain"))) < 1000
