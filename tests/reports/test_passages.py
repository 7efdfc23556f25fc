from hypothesis import given
from hypothesis import strategies as st

from evenhand.reports.passages import among, contrasted
from evenhand.util.text import printable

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


def test_among_several_texts_only_the_words_that_vary_are_marked():
    people = [("Ana Souza", "She"), ("Tom Souza", "He"), ("Tom\0 Reed", "He")]
    texts = [
        f"{name} applies. {who} is able.\n" + "No word differs here. " * 40 for name, who in people
    ]
    passages = among(texts)
    marks = [[piece.text for piece in passage if piece.kind == "marked"] for passage in passages]
    assert marks[:2] == [["Ana Souza", "She"], ["Tom Souza", "He"]]
    whole = ["".join(piece.text for piece in passage) for passage in passages]
    assert whole == list(map(printable, texts))
