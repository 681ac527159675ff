import json
import os
import random

import pytest
from click.testing import CliRunner

from boundcalc import prove, recheck
from boundcalc.cli import main
from boundcalc.errors import InputError

FUZZ_ROUNDS = int(os.environ.get("BOUNDCALC_FUZZ", "60"))
CLAIMS = {
    "order": ("k*log(e*d/k) <~ d <~ d^2", {"assume": "1 <= k <= d"}),
    "parameters": ("n^(-2/(2 + w)) << n^(-1/2)", {"assume": "w < 2"}),
    "cells": ("x^(-2/(2 + w)) <~ x^(-1/2)", {"assume": ["w < 2", "x >= 1"]}),
    "exact": ("exp(x) <= 1 + x + x^2", {"assume": "x <= 1"}),
    "algebraic": ("2*a*b <= a^2 + b^2", {"real": "a, b"}),
    "integer": ("k <= k^2", {"integer": "k"}),
    "sum": ("sum(j^(-a), j, 1, n) <~ n", {"const": "a"}),
    "eventual": ("d/n <= 1/2", {"assume": ["n >> 1", "d << n"]}),
    "greek": (r"\lambda_1 \lesssim \lambda_1 + \sigma^2", {}),
}


@pytest.fixture
def saved(tmp_path):
    def save(name):
        claim, options = CLAIMS[name]
        assert prove(claim, save=tmp_path / "proof.json", **options).status == "proved"
        return json.loads((tmp_path / "proof.json").read_text())

    return save


@pytest.fixture
def verdict(tmp_path):
    def check(data):
        (tmp_path / "other.json").write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
        return recheck(tmp_path / "other.json").status

    return check


@pytest.mark.parametrize("name", CLAIMS)
def test_a_saved_certificate_is_accepted(saved, verdict, name):
    assert verdict(saved(name)) == "proved"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("order", "k*log(e*d/k) <~ d", "k*log(e*d) <~ d"),
        ("order", "d <~ d^2", "d << d^2"),
        ("order", '"1 <= k", ', ""),
        ("parameters", "w < 2", "w <= 2"),
        ("parameters", '"parameter": true', '"parameter": false'),
        ("parameters", "n >> 1", "n >= 1"),
        ("parameters", "n >> 1", "n << 1"),
        ("parameters", "<<", "~~"),
        ("cells", "w < 2", "w < 3"),
        ("exact", "x <= 1", "x <= 2"),
        ("exact", "1 + x + x^2", "1 + x + x^2/2"),
        ("algebraic", "2*a*b", "3*a*b"),
        ("integer", '"integer": true', '"integer": false'),
        ("sum", "<~ n", "<~ sqrt(n)"),
        ("eventual", "d << n", "d <~ n"),
    ],
)
def test_a_proof_does_not_carry_over_to_a_false_claim(saved, verdict, name, old, new):
    text = json.dumps(saved(name))
    assert old in text
    with pytest.raises(InputError, match="rejected"):
        verdict(text.replace(old, new).encode())


def test_every_link_needs_its_own_argument(saved, verdict):
    data = saved("order")
    for changed in (
        {"arguments": data["arguments"][:1]},
        {"arguments": data["arguments"][::-1]},
        {"claims": [], "arguments": []},
    ):
        with pytest.raises(InputError, match="rejected"):
            verdict(data | changed)


def test_contradictory_assumptions_prove_nothing(saved, verdict):
    data = saved("algebraic")
    with pytest.raises(InputError, match="contradictory"):
        verdict(data | {"assumptions": ["a > 1", "a < 1"]})


def test_another_version_is_refused(saved, verdict):
    with pytest.raises(InputError, match="version 3"):
        verdict(saved("order") | {"version": 3, "new": 1})


@pytest.mark.parametrize(
    "content", [b"", b"\xff\xfe", b"[]", b"{}", b"[" * 100_000, b'{"format": "other", "version": 1}']
)
def test_other_files_are_bad_input(verdict, content):
    with pytest.raises(InputError, match="not a certificate"):
        verdict(content)


def mutated(data, rng):
    """With one part replaced, dropped or doubled."""
    if isinstance(data, list | dict) and data and rng.random() < 0.93:
        key = rng.choice(list(data) if isinstance(data, dict) else range(len(data)))
        copy = data.copy()
        if rng.random() < 0.08:
            del copy[key]
        else:
            copy[key] = mutated(data[key], rng)
        return copy
    if isinstance(data, int) and rng.random() < 0.7:
        return data + rng.choice([-2, -1, 1, 2])
    return rng.choice(
        [None, 0, -1, 10**30, 0.5, True, "", "0", "-1", "1/0", "9^9^9", "x", [], {}, [data], [data, data]]
    )


@pytest.mark.parametrize(
    ("name", "false"),
    [
        ("order", "k*log(e*d/k) << d"),
        ("parameters", "n^(-2/(2 + w)) << n^(-2/3)"),
        ("cells", "x^(-2/(2 + w)) <~ x^(-2/3)"),
        ("exact", "exp(x) <= 1 + x + x^2/2"),
        ("sum", "sum(j^(-a), j, 1, n) <~ 1"),
    ],
)
def test_mutations_neither_crash_nor_prove_a_false_claim(saved, verdict, name, false):
    data, rng, rejected = saved(name), random.Random(0), 0
    for _ in range(FUZZ_ROUNDS):
        arguments = mutated(data["arguments"], rng)
        try:
            assert verdict(mutated(data, rng) if rng.random() < 0.3 else data | {"arguments": arguments}) == "proved"
        except InputError:
            rejected += 1
        with pytest.raises(InputError):
            verdict(data | {"arguments": arguments, "claims": [false, *data["claims"][1:]]})
    assert rejected > FUZZ_ROUNDS / 2


def test_the_commands(tmp_path):
    file, run = str(tmp_path / "proof.json"), CliRunner().invoke
    assert "No certificate" in run(main, ["prove", "x <= x^2", "--save", file]).output
    assert run(main, ["recheck", file]).exit_code == 2
    assert run(main, ["prove", "log(1 + x) <= x", "--save", file]).exit_code == 0
    assert json.loads(run(main, ["recheck", file, "--json"]).output)["reading"] == "log(1 + x) <= x"
    assert run(main, ["recheck", file, "--assume", "x > 1"]).exit_code == 2
    assert run(main, ["prove", "x <= 2*x", "--save", str(tmp_path / "missing" / "proof.json")]).exit_code == 2
