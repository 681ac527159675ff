import boundcalc
from boundcalc.syntax import plain


def test_a_tilde_is_proved_by_exhibiting_its_logarithms():
    answer = boundcalc.prove(r"\log^2(n)/n = \tilde O(1/n)").answer
    assert answer.status == "proved"
    assert plain(answer.claims[0].right) == "log(n)^2/n"


def test_a_tilde_is_never_refuted():
    assert boundcalc.prove(r"1/\sqrt n = \tilde O(1/n)").status == "undecided"
