import numpy as np

from compare_ppl.language.text import split_text
from compare_ppl.language.vectors import WIDTH, clause_vectors, embed, unit
from compare_ppl.language.vocabulary import Vocabulary


def test_words_of_like_meaning_lie_close():
    price, expensive, lid = unit(embed(["price", "expensive", "lid"]))
    assert price @ expensive > price @ lid + 0.3


def test_a_clause_is_the_sum_of_its_words():
    text = split_text(["Boils fast, but the lid is very very stiff!", "", "Leaks."], Vocabulary())
    expected = unit(embed(["boils fast", "but the lid is very very stiff", "leaks"]))
    np.testing.assert_allclose(clause_vectors(text), expected, atol=1e-5)


def test_nothing_has_no_vectors():
    assert clause_vectors(split_text([], Vocabulary())).shape == embed([]).shape == (0, WIDTH)
