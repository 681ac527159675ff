"""How the time of a cold `derive` grows with the rules: python benchmarks/many_rules.py

Nine renamed copies of the built-in rules are added with --rules, which makes ten times as many.
"""

import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from boundcalc.engine.library import load

QUESTIONS = ("uniform_convexity(lp(3/2, d))", "risk(least_squares(lipschitz(d)))", "k_convexity(lp(1, d))")
COPIES = 9
REPEATS = 5


def write_copies(folder: Path) -> None:
    """The copies describe new objects by the same quantities, so the questions' index entries stay crowded."""
    library = load()
    objects = [name for name in library.words.in_order if library.words.kind(name) != "number"]
    names = re.compile(rf"\b({'|'.join(set(objects) - {'sum', 'min', 'max'})})\(")
    quantities = re.compile(rf"\b({'|'.join(library.words.names.difference(objects))})\(")
    blocks = [block for block in library.blocks if block.kind in ("object", "quantity", "rule")]
    blocks = [block for block in blocks if not re.search(r"\b(sum|min|max)\([FK], ", block.text)]
    for copy in range(COPIES):
        texts = []
        for block in blocks:
            text = names.sub(rf"\1_{copy}(", block.text)
            is_about_objects = re.search(rf'"(\w+\()?\w+_{copy}\(', text.partition("given =")[0].partition("when =")[0])
            if not is_about_objects:  # Quantities, and theorems on all objects, get names of their own.
                text = quantities.sub(rf"\1_{copy}(", text)
            texts.append(re.sub(r'^id = "', f'id = "{copy}-', text, flags=re.MULTILINE))
        (folder / f"{copy}.toml").write_text("version = 1\n" + "".join(texts))


def seconds(*arguments: str) -> float:
    """The least processor time of a few runs."""

    def once() -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, "-m", "boundcalc", "derive", *arguments], check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return min(once() for _ in range(REPEATS))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        write_copies(Path(directory))
        for question in QUESTIONS:
            few, many = seconds(question), seconds(question, "--rules", directory)
            print(f"{question:40} {few:.2f} s, {many:.2f} s: {many / few:.2f} times")
