"""A mistake in a rule file is reported with its file and line."""

import random
from pathlib import Path

import pytest
from click.testing import CliRunner

import boundcalc
from boundcalc.cli import main
from boundcalc.engine.library import load
from boundcalc.errors import InputError

GOOD = """
[[object]]
signature = "wiggly(s)"
kind = "class"
fixed = ["s"]

[[rule]]
id = "wiggly"
states = [
    "entropy(wiggly(s), eps) <~ eps^(-1/s)",
    "sup_bound(wiggly(s)) <= 1",
]
when = ["s >= 1"]
assumes = ["grid"]
cite = "dudley-1967"
"""


def test_a_new_class_gets_its_rate(rules):
    (result,) = boundcalc.derive("risk(least_squares(wiggly(2)))", rules=rules(GOOD)).data()["results"]
    assert result["value"] == "n^(-4/5)"


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ('kind = "class"', "kind = class", 5, "TOML"),
        ('kind = "class"\n', "", 3, "lacks the key 'kind'"),
        ("fixed =", "fixd =", 6, "did you mean fixed"),
        ('fixed = ["s"]', 'fixed = "s"', 6, "a list of texts"),
        ('fixed = ["s"]', 'fixed = ["z"]', 6, "not an argument"),
        ("[[rule]]", "[[rules]]", 8, "did you mean rule"),
        ('id = "wiggly"', 'id = "dudley"', 9, "already defined"),
        ("eps^(-1/s)", "eps^(-1/s", 11, "bracket"),
        ("eps^(-1/s)", "eps^(-1/z)", 11, "'z'"),
        ("sup_bound(", "sup_bond(", 12, "did you mean sup_bound"),
        ("<= 1", "< 1", 12, "one of the signs"),
        ("sup_bound(wiggly(s))", "mean_norm(wiggly(s))", 12, "expected a space"),
        ("s >= 1", "s >= ", 14, ""),
        ('"grid"', '"gird"', 15, "did you mean grid"),
        ("dudley-1967", "nobody", 16, "no source"),
    ],
)
def test_a_mistake_is_placed(rules, old, new, line, words):
    with pytest.raises(InputError) as error:
        load([rules(GOOD.replace(old, new))])
    assert (Path(error.value.file).name, error.value.line) == ("own.toml", line)
    assert words in f"{error.value} {error.value.hint}"


@pytest.mark.parametrize("header", ["", "version = 2\n"])
def test_the_version_is_checked(rules, header):
    with pytest.raises(InputError, match="version"):
        load([rules(GOOD, header)])


def test_a_missing_folder_and_a_binary_file_are_bad_input(tmp_path):
    with pytest.raises(InputError, match="no folder"):
        load([tmp_path / "absent"])
    (tmp_path / "own.toml").write_bytes(bytes(range(128, 256)))
    with pytest.raises(InputError, match="UTF-8"):
        load([tmp_path])


@pytest.mark.parametrize("seed", range(150))
def test_a_damaged_file_is_read_or_refused_with_its_place(rules, seed):
    rng = random.Random(seed)
    start = rng.randrange(len(GOOD))
    patch = rng.choice(
        ["", '"', "(", ")", ",", "[", "]]", "\n", "=", "0", "oo", "s", "-", "wiggly(s)", "entropy", "^s"]
    )
    folder = rules(GOOD[:start] + patch + GOOD[start + rng.randrange(4) :])
    try:
        library = load([folder])
    except InputError as error:
        assert error.file and error.line
    else:
        if "wiggly" in library.words.names and library.words["wiggly"].signature == "wiggly(s)":
            assert boundcalc.derive(f"{_a_quantity_for(library)}(wiggly(2))", rules=folder).status in (
                "ok",
                "undecided",
            )


def _a_quantity_for(library):
    if library.words.kind("wiggly") != "class":
        pytest.skip("the damage renamed the kind")
    return "gaussian_width"


def test_a_question_parses_only_the_rules_that_it_touches(rules):
    """Beyond the entries that are checked at once, a broken rule on another object goes unread."""
    many = "".join(GOOD.replace("wiggly", f"wiggly{i}") for i in range(50))
    folder = rules(many + GOOD.replace("eps^(-1/s)", "eps^("))
    assert boundcalc.derive("entropy(wiggly7(2))", rules=folder).status == "ok"
    with pytest.raises(InputError):
        boundcalc.derive("entropy(wiggly(2))", rules=folder)


def test_every_built_in_rule_parses_and_has_a_source():
    library = load()
    for block in library.blocks:
        library.validate(block)
    assert all(rule.title and library.citation(rule) for rule in library.rules())


def test_the_manuals_catalogue_is_current():
    generated = CliRunner().invoke(main, ["rules", "list", "--markdown"]).output
    assert (Path(__file__).parents[2] / "docs" / "catalogue.md").read_text() == generated
