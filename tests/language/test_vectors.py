import numpy as np

from compare_ppl.language.text import split_text
from compare_ppl.language.vectors import WIDTH, clause_vectors, cosines, embed, unit
from compare_ppl.language.vocabulary import Vocabulary


def test_words_of_like_meaning_lie_close():
    price, expensive, lid = unit(embed(["price", "expensive", "lid"]))
    assert price @ expensive > price @ lid + 0.3


def test_a_clause_is_the_sum_of_its_words():
    text = split_text(["Boils fast, but the lid is very very stiff!", "", "Leaks."], Vocabulary())
    expected = unit(embed(["boils fast", "but the lid is very very stiff", "leaks"]))
    np.testing.assert_allclose(clause_vectors(text), expected, atol=1e-5)
    np.testing.assert_allclose(clause_vectors(text, np.array([2, 1])), expected[[2, 1]], atol=1e-5)


def test_nothing_has_no_vectors():
    assert clause_vectors(split_text([], Vocabulary())).shape == embed([]).shape == (0, WIDTH)


def test_a_piece_of_spelling_in_common_is_no_likeness():
    words = ["washroom", "mushroom", "toilet"]
    plain, (_, mushroom, toilet) = unit(embed(words)), cosines(words, np.array([0]))[:, 0]
    assert mushroom < plain[0] @ plain[1] - 0.1
    np.testing.assert_allclose(toilet, plain[0] @ plain[2], atol=1e-5)
